/** Turns a bearer token into a caller and their roles. */
package dev.curfew.policy.identity;
