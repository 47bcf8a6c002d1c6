/** Calls to other services: one attempt, when to repeat it, and when to stop trying. */
package dev.curfew.outbound;
