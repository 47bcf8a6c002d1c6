/** Queries and transactions that stop when their scope does, and the connections they run on. */
package dev.curfew.postgres;
