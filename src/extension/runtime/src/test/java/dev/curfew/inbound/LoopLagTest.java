package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One event loop as a queue: it takes all that has arrived in one turn, and its timer fires between turns. */
class LoopLagTest {
    private static final long MS = 1_000_000;
    private static final long BUDGET = 500 * MS;
    private static final double REFUSAL_COST = 0.25;

    private record Result(double inTimeOfCapacity, int refused, long lastWaitsNanos) {}

    private static Result run(double load, long costNanos, long pauseNanos, long seed) {
        var random = new Random(seed);
        var lag = new LoopLag(0);
        long end = 10_000 * MS;
        long now = 0;
        long arrival = 0;
        long beat = LoopLag.BEAT_NANOS;
        long pause = 1000 * MS;
        int inTime = 0;
        int refused = 0;
        long lastWaits = 0;
        while (now < end) {
            now = Math.max(now, Math.min(arrival, beat));
            if (now > pause) {
                now += pauseNanos;
                pause += 2000 * MS;
            }
            for (long polled = now;
                    arrival <= polled;
                    arrival += (long) (-Math.log(random.nextDouble()) * costNanos / load)) {
                boolean refuses = lag.refuses(lag.arrive(now), BUDGET, now);
                now += refuses ? (long) (costNanos * REFUSAL_COST) : costNanos;
                refused += refuses ? 1 : 0;
                inTime += !refuses && now - arrival < BUDGET ? 1 : 0;
                lastWaits = now > end / 2 ? Math.max(lastWaits, now - arrival) : 0;
            }
            if (now >= beat) {
                lag.beat(now);
                beat = now + LoopLag.BEAT_NANOS;
            }
        }
        return new Result((double) inTime * costNanos / now, refused, lastWaits);
    }

    @ParameterizedTest
    @CsvSource({"1.3, 50", "2, 50", "1.3, 400", "2, 400", "3, 150"})
    void underOverloadMostOfWhatIsPossibleIsAnsweredInTime(double load, long costMicros) {
        double possible = (1 - load * REFUSAL_COST) / (1 - REFUSAL_COST);

        assertThat(run(load, costMicros * 1000, 0, costMicros).inTimeOfCapacity())
                .isGreaterThan(0.85 * possible);
    }

    /** Each request that waits holds a connection, and its caller opens another. */
    @ParameterizedTest
    @CsvSource({"1.3", "2"})
    void underOverloadNoRequestWaitsForLong(double load) {
        assertThat(run(load, 50_000, 0, 1).lastWaitsNanos()).isLessThan(BUDGET / 8);
    }

    @ParameterizedTest
    @CsvSource({"50, 100", "50, 300", "400, 300", "2000, 200"})
    void aPauseAtHalfLoadRefusesNothing(long costMicros, long pauseMs) {
        assertThat(run(0.5, costMicros * 1000, pauseMs * MS, pauseMs).refused()).isZero();
    }
}
