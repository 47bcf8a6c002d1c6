package dev.curfew.outbound;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.outbound.Breaker.Health;
import org.junit.jupiter.api.Test;

class BreakerTest {
    private final Breaker breaker = new Breaker("peer");

    private void report(int attempts, Health health, long begunSecondsAgo, boolean timedOut) {
        Breaker.Period period = requireNonNull(breaker.admit());
        for (int i = 0; i < attempts; i++) {
            breaker.report(period, health, System.nanoTime() - begunSecondsAgo * 1_000_000_000, timedOut);
        }
    }

    @Test
    void plainFailuresOpenItAtOnce() {
        report(13, Health.FAILURE, 0, false);
        assertThat(breaker.level()).isZero();
        report(1, Health.FAILURE, 0, false);
        assertThat(breaker.level()).isPositive();
    }

    @Test
    void theManyTimeoutsOfAColdStartDoNot() {
        report(1, Health.FAILURE, 3600, true);
        report(1, Health.SUCCESS, 0, false);
        // As if begun in the future, so that no pause of this machine can make them old.
        report(300, Health.FAILURE, -3600, true);
        assertThat(breaker.level()).isZero();
    }

    @Test
    void norDoTimeoutsThatComeInBunchesWhileAFifthSucceeds() {
        report(12, Health.FAILURE, 3600, true);
        report(3, Health.SUCCESS, 0, false);
        report(14, Health.FAILURE, -3600, true);
        assertThat(breaker.level()).isZero();
    }

    @Test
    void timeoutsThatGoOnDoEvenWithAnOddSuccessAmongThem() {
        report(10, Health.FAILURE, 3, true);
        report(1, Health.SUCCESS, 0, false);
        report(4, Health.FAILURE, -3600, true);
        assertThat(breaker.level()).isPositive();
    }
}
