package dev.curfew.internal.overload;

import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * How long one operation has lately held a resource: quantiles over a sliding window. A mean would not do, since one pause
 * of the database would inflate it just when the queue is longest.
 */
final class HoldTimes {
    /** A pause spoils one sample for each holder, so the window is four times as large as the pool, and at least this. */
    private static final int LEAST_WINDOW = 32;

    /** So many slow holds in a row are no chance, even where one in twenty is slow. */
    private static final int LEAST_RUN = 5;

    private final long[] window;

    /** Longer than any run that a pause can make. */
    private final int run;

    private long count;
    private long countAtRefresh;

    private long median;
    private long lowerQuartile;

    HoldTimes(int poolSize) {
        window = new long[Math.max(LEAST_WINDOW, 4 * poolSize)];
        run = Math.max(LEAST_RUN, poolSize + 1);
    }

    void add(long nanos) {
        window[(int) (count++ % window.length)] = nanos;
    }

    /** Both quantiles are zero until there is a sample. */
    void refresh() {
        if (count != countAtRefresh) {
            long[] sorted = Arrays.copyOf(window, (int) Math.min(count, window.length));
            Arrays.sort(sorted);
            long[] latest = LongStream.range(Math.max(0, count - run), count)
                    .map(at -> window[(int) (at % window.length)])
                    .sorted()
                    .toArray();
            // Work that has become slow also yields few samples, so the whole window would take seconds to follow.
            sorted = latest[0] > Preemption.TIMES_USUAL * sorted[sorted.length / 2] ? latest : sorted;
            median = sorted[sorted.length / 2];
            lowerQuartile = sorted[sorted.length / 4];
            countAtRefresh = count;
        }
    }

    long usual() {
        return median;
    }

    /** If not, nobody is refused on its account. */
    boolean isReliable() {
        return count >= window.length / 2;
    }

    long quick() {
        return lowerQuartile;
    }
}
