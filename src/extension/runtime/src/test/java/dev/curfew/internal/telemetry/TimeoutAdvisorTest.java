package dev.curfew.internal.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.telemetry.LatencyWindow.Summary;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeoutAdvisorTest {
    @ParameterizedTest
    @CsvSource({
        "120.2, 1000, 10, curfew.operations.op.p99=121ms",
        "3, 1000, 0, curfew.operations.op.p99=77ms",
        "120, 999, 0,",
        "120, 1000, 11, curfew.operations.op.mode=observe"
    })
    void suggestsOnlyOnEnoughUncutSamplesAndNeverUnder250Ms(double p99, long samples, long cutShort, String line) {
        assertThat(TimeoutAdvisor.suggest("op", new Summary(p99, samples, cutShort), 3, 20))
                .isEqualTo(line);
    }

    @Test
    void aNameWithADotIsQuoted() {
        assertThat(TimeoutAdvisor.suggest("mail.send", new Summary(100, 1000, 0), 3, 20))
                .isEqualTo("curfew.operations.\"mail.send\".p99=100ms");
    }

    private final LatencyWindow window = new LatencyWindow();

    private void record(int samples, long millis, boolean cutShort) {
        IntStream.range(0, samples).forEach(sample -> window.record(millis * 1_000_000, cutShort));
    }

    @Test
    void theWindowForgetsItsOldestSlice() {
        record(100, 900, true);
        for (int i = 0; i < LatencyWindow.SLICES; i++) {
            window.slide();
            record(100, 10, false);
        }
        assertThat(window.summary().cutShort()).isEqualTo(100);
        assertThat(window.summary().p99Ms()).isBetween(900.0, 909.0);

        window.slide();
        assertThat(window.summary().samples()).isEqualTo(100 * LatencyWindow.SLICES);
        assertThat(window.summary().p99Ms()).isBetween(10.0, 10.1);
    }

    @Test
    void aRareOperationIsJudgedByItsLastThousandSamples() {
        record(50, 900, true);
        for (int i = 0; i < 995; i++) {
            window.slide();
            record(1, 10, false);
        }
        assertThat(window.summary().samples()).isEqualTo(1000);
        assertThat(window.summary().cutShort()).isEqualTo(5);
        assertThat(window.summary().p99Ms()).isBetween(10.0, 10.1);

        window.forgetIfCutShort();
        assertThat(window.summary().samples()).isZero();
    }
}
