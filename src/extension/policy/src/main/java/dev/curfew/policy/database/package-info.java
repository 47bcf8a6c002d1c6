/** One URL, read as psql reads it, for queries, cancels and the migrations that run at start. */
package dev.curfew.policy.database;
