package dev.curfew.internal.scope;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint or a background job, by the name that it has in settings, metrics and logs. Its limits and its longest
 * statement may be {@link Budget#NONE}. Live settings replace it, and work keeps the one that it began with.
 *
 * @param enforcedLimitMs the limit that it has under {@link Mode#ENFORCE}
 * @param maxStatementSetting the name of the setting that {@code maxStatementMs} is from
 * @param takesTurns whether the queues go by its name and class. They do unless neither it nor the service is enforced
 */
public record Operation(
        String name,
        Mode mode,
        long enforcedLimitMs,
        long maxStatementMs,
        long cleanUpMs,
        String maxStatementSetting,
        Criticality criticality,
        boolean trustsCallers,
        boolean takesTurns) {
    public boolean isEnforced() {
        return mode == Mode.ENFORCE;
    }

    /** The limit in force. */
    public long limitMs() {
        return isEnforced() ? enforcedLimitMs : Budget.NONE;
    }

    public boolean hasLimit() {
        return limitMs() != Budget.NONE;
    }

    public Operation withLimit(long otherMs) {
        return new Operation(
                name,
                Mode.ENFORCE,
                otherMs,
                maxStatementMs,
                cleanUpMs,
                maxStatementSetting,
                criticality,
                trustsCallers,
                true);
    }

    /** The class of one request. Its caller can lower it until it has begun, and raise it only if trusted. */
    public Criticality criticalityFor(@Nullable Criticality asked, boolean begun) {
        boolean granted = asked != null && (asked.compareTo(criticality) < 0 ? !begun : trustsCallers);
        return asked != null && granted ? asked : criticality;
    }
}
