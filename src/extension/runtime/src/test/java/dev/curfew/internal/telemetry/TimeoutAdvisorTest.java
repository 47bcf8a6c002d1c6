package dev.curfew.internal.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.telemetry.LatencyWindow.Summary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeoutAdvisorTest {
    @ParameterizedTest
    @CsvSource({
        "120.2, 1000, 10, curfew.operations.op.p99=121ms",
        "3, 1000, 0, curfew.operations.op.p99=77ms",
        "120, 999, 0,",
        "120, 1000, 11,"
    })
    void suggestsOnlyOnEnoughUncutSamplesAndNeverUnder250Ms(double p99, long samples, long cutShort, String line) {
        var advice = TimeoutAdvisor.advise("op", 1820L, new Summary(p99, samples, cutShort), 3, 20);
        assertThat(advice.suggestion()).isEqualTo(line);
    }

    @Test
    void theWindowForgetsItsOldestSlice() {
        var window = new LatencyWindow();
        window.record(900_000_000, true);
        for (int i = 0; i < LatencyWindow.SLICES; i++) {
            window.slide();
            window.record(10_000_000, false);
        }
        assertThat(window.summary().cutShort()).isOne();
        assertThat(window.summary().p99Ms()).isBetween(900.0, 909.0);
        window.slide();
        assertThat(window.summary().samples()).isEqualTo(LatencyWindow.SLICES);
        assertThat(window.summary().p99Ms()).isBetween(10.0, 10.1);
    }
}
