package dev.curfew.internal.telemetry;

import java.util.ArrayDeque;
import org.HdrHistogram.Histogram;

/** How long one operation's real work has taken lately. Each {@link #slide} drops the oldest slice. */
public final class LatencyWindow {
    public static final int SLICES = 12;

    /** Requests that ran into the limit are samples too. */
    public record Summary(double p99Ms, long samples, long cutShort) {}

    private static final class Slice {
        final Histogram micros = new Histogram(2);
        long cutShort;
    }

    private final ArrayDeque<Slice> past = new ArrayDeque<>();
    private Slice current = new Slice();

    public synchronized void record(long nanos, boolean cutShort) {
        current.micros.recordValue(nanos / 1000);
        current.cutShort += cutShort ? 1 : 0;
    }

    public synchronized void slide() {
        past.addLast(current);
        current = new Slice();
        if (past.size() > SLICES) {
            past.removeFirst();
        }
    }

    public synchronized Summary summary() {
        Histogram all = current.micros.copy();
        long cutShort = current.cutShort;
        for (Slice slice : past) {
            all.add(slice.micros);
            cutShort += slice.cutShort;
        }
        return new Summary(all.getValueAtPercentile(99) / 1000.0, all.getTotalCount(), cutShort);
    }
}
