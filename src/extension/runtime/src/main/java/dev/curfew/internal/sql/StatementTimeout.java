package dev.curfew.internal.sql;

import dev.curfew.internal.scope.Budget;

/**
 * Which {@code statement_timeout} covers a budget. It may exceed the budget by 10% or 50 ms, so a connection
 * can keep the one it has for most statements and save a command.
 *
 * @param maxMs the highest that may be set, or {@link Budget#NONE}
 */
public record StatementTimeout(long maxMs) {
    /** What a connection has when nothing is known: it covers nothing. */
    public static final long UNKNOWN = -1;

    /** Never above what the role, the database or the application has set, where zero is Postgres's word for none. */
    public StatementTimeout under(long ownMs) {
        return ownMs > 0 && ownMs < maxMs ? new StatementTimeout(ownMs) : this;
    }

    /** The time left is rounded down, so a timeout of just that could fire first, and look like the application's own. */
    public boolean covers(long timeoutMs, long leftMs) {
        return timeoutMs > 0
                && timeoutMs <= maxMs
                && (timeoutMs > leftMs || timeoutMs == maxMs)
                && timeoutMs < leftMs + slack(leftMs);
    }

    /**
     * The middle of the range, so that it also covers the budgets on either side. Rounded, because each value takes an
     * entry in pg_stat_statements.
     */
    public long choose(long leftMs) {
        return Math.min(Math.min(maxMs, Integer.MAX_VALUE), (Math.max(0, leftMs) + slack(leftMs) / 2) / 10 * 10);
    }

    /** Reads a time as {@code SHOW} writes it. */
    public static long parse(String shown) {
        String unit = shown.replaceFirst("^[0-9]+", "");
        long number = Long.parseLong(shown.substring(0, shown.length() - unit.length()));
        return number
                * switch (unit) {
                    case "s" -> 1000;
                    case "min" -> 60_000;
                    case "h" -> 3_600_000;
                    case "d" -> 86_400_000;
                    default -> 1;
                };
    }

    private static long slack(long leftMs) {
        return Math.max(50, leftMs / 10);
    }
}
