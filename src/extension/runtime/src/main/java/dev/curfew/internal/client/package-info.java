/** Calls to other services: their time, one attempt, when to repeat it, and when to stop trying. */
package dev.curfew.internal.client;
