/** Turns a bearer token into a caller and their roles. Nothing imports this. */
package dev.curfew.policy.identity;
