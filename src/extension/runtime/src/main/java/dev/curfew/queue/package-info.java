/** Internal: who gets a database connection next, and who is refused, for any kind of pool. */
package dev.curfew.queue;
