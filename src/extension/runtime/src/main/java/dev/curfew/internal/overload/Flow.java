package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that one operation asks of one queue. */
final class Flow<C> {

    final HoldTimes times;
    final Preemption preemption = new Preemption();

    private final Map<Criticality, Map<Claim.Kind, Lane<C>>> lanes = new EnumMap<>(Criticality.class);

    /** How many of its holders have finished. */
    long finished;

    /** Of the last who asked. */
    @Nullable
    Claim lastClaim;

    long lastAskedNanos;

    Flow(int poolSize) {
        times = new HoldTimes(poolSize);
    }

    Lane<C> lane(Criticality criticality, Claim.Kind kind) {
        return lanes.computeIfAbsent(criticality, first -> new EnumMap<>(Claim.Kind.class))
                .computeIfAbsent(kind, first -> new Lane<>(this, criticality, kind));
    }
}
