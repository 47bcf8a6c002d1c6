/**
 * What to do with a statement, for the reactive client and JDBC alike: its timeouts, its transaction, its cancel. Nothing
 * here does I/O or reads a clock. Start at {@link dev.curfew.internal.sql.StatementPolicy}.
 */
package dev.curfew.internal.sql;
