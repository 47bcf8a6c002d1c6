package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionRotationTest {
    @ParameterizedTest
    @CsvSource({"60, 100, 1", "60, 3, 5", "0, 100, 8", "7, 3, 8"})
    void aConnectionIsRenewedInTimeForANewPodEvenWhileOthersKeepFailing(long sinceTrouble, int uses, long age) {
        assertThat(ConnectionRotation.oldestNanos(SECONDS.toNanos(sinceTrouble), 0, uses))
                .isEqualTo(SECONDS.toNanos(age));
    }

    @ParameterizedTest
    @CsvSource({"60, 100, 0", "60, 3, 5", "7, 100, 8"})
    void onlyABusyOneGoesEarlyWhenNoOtherHasJustGone(long sinceTrouble, int uses, long age) {
        assertThat(ConnectionRotation.oldestNanos(SECONDS.toNanos(sinceTrouble), SECONDS.toNanos(1), uses))
                .isEqualTo(SECONDS.toNanos(age));
    }
}
