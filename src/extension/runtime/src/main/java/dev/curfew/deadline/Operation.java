package dev.curfew.deadline;

/**
 * An endpoint or a background job, by the name that it has in settings, metrics and logs. Either time may be
 * {@link Budget#NONE}.
 */
public record Operation(String name, long limitMs, long maxStatementMs) {
    public boolean hasLimit() {
        return limitMs != Budget.NONE;
    }
}
