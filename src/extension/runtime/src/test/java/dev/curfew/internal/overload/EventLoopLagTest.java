package dev.curfew.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Criticality;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventLoopLagTest {
    private static final long MS = 1_000_000;

    private final EventLoopLag lag = new EventLoopLag();
    private long now;

    private void beats(long... lagsMs) {
        lag.start(now);
        for (long lagMs : lagsMs) {
            now += EventLoopLag.BEAT_NANOS + lagMs * MS;
            lag.beat(now);
        }
    }

    private boolean refuses(long budgetMs, Criticality criticality, long behindMs) {
        return lag.refuses(budgetMs * MS, criticality, now + EventLoopLag.BEAT_NANOS + behindMs * MS);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1})
    void aPauseRefusesNobody(long idleLagMs) {
        beats(idleLagMs, 900, 900, 900);
        assertThat(refuses(1, Criticality.SHEDDABLE, 900)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "800, SHEDDABLE, 51, true",
        "800, NORMAL, 99, false",
        "800, NORMAL, 101, true",
        "800, CRITICAL, 199, false",
        "800, CRITICAL, 201, true",
        "120000, SHEDDABLE, 9000, false",
        "1, NORMAL, 9, false"
    })
    void aStandingLagRefusesByEachRequestsOwnBudgetAndClass(
            long budgetMs, Criticality criticality, long behindMs, boolean refused) {
        beats(60, 60, 60, 60);
        assertThat(refuses(budgetMs, criticality, behindMs)).isEqualTo(refused);
    }
}
