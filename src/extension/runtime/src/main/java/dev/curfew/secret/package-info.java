/** Secrets that services present to each other. */
package dev.curfew.secret;
