/** Calls to other services, with retries that are safe and that fit the budget. */
package dev.curfew.outbound;
