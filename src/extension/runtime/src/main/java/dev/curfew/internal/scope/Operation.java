package dev.curfew.internal.scope;

import dev.curfew.deadline.Criticality;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint or a background job, by the name that it has in settings, metrics and logs. The first two times may be
 * {@link Budget#NONE}.
 *
 * @param maxStatementSetting the name of the setting that {@code maxStatementMs} is from
 */
public record Operation(
        String name,
        long limitMs,
        long maxStatementMs,
        long cleanUpMs,
        String maxStatementSetting,
        Criticality criticality,
        boolean trustsCallers) {
    public boolean hasLimit() {
        return limitMs != Budget.NONE;
    }

    public Operation withLimit(long otherMs) {
        return new Operation(name, otherMs, maxStatementMs, cleanUpMs, maxStatementSetting, criticality, trustsCallers);
    }

    /** The class of one request. Its caller can lower it until it has begun, and raise it only if trusted. */
    public Criticality criticalityFor(@Nullable Criticality asked, boolean begun) {
        boolean granted = asked != null && (asked.compareTo(criticality) < 0 ? !begun : trustsCallers);
        return asked != null && granted ? asked : criticality;
    }
}
