package dev.curfew.deadline;

/**
 * An endpoint or a background job, by the name that it has in settings, metrics and logs. The first two times may be
 * {@link Budget#NONE}.
 */
public record Operation(String name, long limitMs, long maxStatementMs, long cleanUpMs) {
    public boolean hasLimit() {
        return limitMs != Budget.NONE;
    }
}
