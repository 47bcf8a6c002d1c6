package dev.curfew.internal.scope;

import dev.curfew.deadline.Stage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where one scope's time has gone. It only explains a 504, so it has no lock, and parallel work counts as the stage that began last. */
@SuppressWarnings("EnumOrdinal") // An array, since every request with a deadline has one.
final class Timeline {
    private static final Stage[] STAGES = Stage.values();

    Stage stage = Stage.HANDLER;

    /** Whom it has called last, or that one's path once it has answered with a 504. */
    List<Hop> callees = List.of();

    private final long[] spentNanos = new long[STAGES.length];
    private long sinceNanos;

    Timeline(long startNanos) {
        sinceNanos = startNanos;
    }

    void enter(Stage next, long now) {
        spentNanos[stage.ordinal()] += now - sinceNanos;
        sinceNanos = now;
        stage = next;
    }

    /** Those stages that have taken a millisecond or more. */
    Map<String, Long> spentMs(long now) {
        Map<String, Long> all = new LinkedHashMap<>();
        for (Stage each : STAGES) {
            long millis = (spentNanos[each.ordinal()] + (each == stage ? now - sinceNanos : 0)) / 1_000_000;
            if (millis > 0) {
                all.put(each.label(), millis);
            }
        }
        return all;
    }
}
