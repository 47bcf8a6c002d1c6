package dev.curfew.postgres;

/**
 * Which {@code statement_timeout} covers a budget. It may exceed the budget by 10% or 50 ms, so a connection can keep
 * the one it has for most statements and save a command.
 */
record StatementTimeout(long maxMs) {
    /** What a connection has before anything is known: it covers nothing. */
    static final long UNKNOWN = 0;

    boolean covers(long timeoutMs, long leftMs) {
        return timeoutMs != UNKNOWN && timeoutMs >= Math.min(leftMs, maxMs) && timeoutMs < leftMs + slack(leftMs);
    }

    /** The middle of the range, so that it also covers the budgets on either side. Rounded, because each value takes an entry in pg_stat_statements. */
    long choose(long leftMs) {
        return Math.min(maxMs, (Math.max(0, leftMs) + slack(leftMs) / 2) / 10 * 10);
    }

    private static long slack(long leftMs) {
        return Math.max(50, leftMs / 10);
    }
}
