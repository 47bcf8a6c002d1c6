package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Wire;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A stop is reported as what it is, in one line, and other failures as they always were. */
class LogIT extends SharedSamples {
    private static final int STOPS = 200;

    @ParameterizedTest
    @EnumSource
    void stoppedHibernateRequestsLogALineEachAtMost(Stop stop) {
        Sample sample = Sample.curfew();
        int from = sample.service.log().length();
        Callers.send(STOPS, i -> {
            Job job = sample.job("/orm?seconds=" + (i % 2 == 0 ? "90" : "0.02"));
            if (stop == Stop.EXPIRY) {
                return job.within(55 + i % 50).send();
            }
            try (Wire caller = job.within(Stop.LONG_MS).open()) {
                LockSupport.parkNanos((5 + i % 50) * 1_000_000L);
            }
            return job;
        });
        eventually().until(() -> sample.db.backends("state <> 'idle'").isEmpty());
        sample.settle();
        List<String> lines = sample.service.log().substring(from).lines().toList();
        assertThat(lines.stream()
                        .filter(line -> !line.contains(" [dev.cur") || line.contains("ERROR"))
                        .limit(5))
                .as("errors, stack traces and the lines of others")
                .isEmpty();
        assertThat(lines.size()).isBetween(1, STOPS + 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void hibernateStillLogsAnOrdinaryFailure(Sample sample) {
        int from = sample.service.log().length();
        sample.job("/orm/bug").send().expect(204);
        eventually()
                .untilAsserted(
                        () -> assertThat(sample.service.log().substring(from)).contains("division by zero"));
    }

    @Test
    void aScheduledRunAtItsLimitIsAFailedExecutionAndNoError() {
        Sample sample = Sample.curfew();
        int from = sample.service.log().length();
        Job report = sample.jobNamed("report");
        report.resume();
        eventually()
                .until(() ->
                        report.events().contains("failed") || report.events().contains("succeeded"));
        assertThat(report.events()).contains("failed");
        sample.awaitStalled(0);
        Meanwhile.holds(
                Stop.MOMENT,
                "no error is logged",
                () -> !sample.service.log().substring(from).contains("ERROR"));
        assertThat(sample.service.log().substring(from)).contains("report-make");
    }

    @Test
    void aScheduledRunHasTheNameAndTheLimitOfItsAnnotation() {
        Sample sample = Sample.curfew();
        sample.jobNamed("named").resume();
        eventually().until(() -> sample.service.log().contains("stocktake: deadline-exceeded"));
        sample.awaitStalled(0);
    }
}
