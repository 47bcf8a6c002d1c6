package dev.curfew.internal.telemetry;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.HdrHistogram.Histogram;

/** How long one operation's real work has taken lately. Each {@link #slide} drops the oldest slice. If too few samples are left, the last {@link #ENOUGH} count, however old. */
public final class LatencyWindow {
    public static final int SLICES = 12;

    /** The samples that a p99 needs. */
    static final int ENOUGH = 1000;

    /** Requests that ran into the limit are samples too. */
    public record Summary(double p99Ms, long samples, long cutShort) {}

    private static final class Slice {
        final Histogram micros = new Histogram(2);
        long cutShort;
    }

    private final ArrayDeque<Slice> past = new ArrayDeque<>();
    private Slice current = new Slice();

    /** A ring of microseconds, each negative if it was cut short. */
    private final long[] last = new long[ENOUGH];

    private long count;

    public synchronized void record(long nanos, boolean cutShort) {
        current.micros.recordValue(nanos / 1000);
        current.cutShort += cutShort ? 1 : 0;
        last[(int) (count++ % ENOUGH)] = cutShort ? ~(nanos / 1000) : nanos / 1000;
    }

    /** Samples that an earlier limit has cut short would hide the true p99. */
    synchronized void forgetIfCutShort() {
        if (summary().cutShort() > 0) {
            past.clear();
            current = new Slice();
            count = 0;
        }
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
        if (all.getTotalCount() < ENOUGH) {
            all.reset();
            cutShort = 0;
            for (long sample : Arrays.copyOf(last, (int) Math.min(count, ENOUGH))) {
                all.recordValue(sample < 0 ? ~sample : sample);
                cutShort += sample < 0 ? 1 : 0;
            }
        }
        return new Summary(all.getValueAtPercentile(99) / 1000.0, all.getTotalCount(), cutShort);
    }
}
