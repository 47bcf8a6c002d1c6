package dev.curfew.internal.client;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.client.CircuitBreaker.Health;
import org.junit.jupiter.api.Test;

class CircuitBreakerTest {
    private long now;
    private final CircuitBreaker breaker = new CircuitBreaker("peer", () -> now);

    private void report(int attempts, Health health, long begunSecondsAgo, boolean timedOut) {
        CircuitBreaker.Period period = requireNonNull(breaker.admit());
        for (int i = 0; i < attempts; i++) {
            breaker.report(period, health, now - begunSecondsAgo * 1_000_000_000, timedOut);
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
    void timeoutsOpenItOnlyOnceTheyHaveGoneOnWithNoSuccess() {
        for (int second = 0; second < 10; second++) {
            now += 1_000_000_000;
            report(1, Health.SUCCESS, 0, false);
            report(300, Health.FAILURE, 5, true);
            assertThat(breaker.level()).isZero();
        }
        now += 2_500_000_000L;
        assertThat(breaker.level()).isPositive();
    }

    @Test
    void theTimeBeforeTheFirstOfThemDoesNotCount() {
        report(1, Health.SUCCESS, 0, false);
        now += 3_600_000_000_000L;
        report(300, Health.FAILURE, 1, true);
        assertThat(breaker.level()).isZero();
    }

    @Test
    void anOpenOneLetsOneProbeThroughAfterASecond() {
        report(14, Health.FAILURE, 0, false);
        assertThat(breaker.admit()).isNull();
        now += 1_000_000_001;
        CircuitBreaker.Period probe = requireNonNull(breaker.admit());
        assertThat(breaker.admit()).isNull();
        breaker.report(probe, Health.SUCCESS, now, false);
        assertThat(breaker.level()).isZero();
    }
}
