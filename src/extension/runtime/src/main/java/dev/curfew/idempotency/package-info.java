/** Idempotency keys: an effect and its answer commit together, and a repeat gets that answer. */
package dev.curfew.idempotency;
