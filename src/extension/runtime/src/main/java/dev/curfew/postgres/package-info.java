/** A short API for queries and transactions that stop when their scope does. */
package dev.curfew.postgres;
