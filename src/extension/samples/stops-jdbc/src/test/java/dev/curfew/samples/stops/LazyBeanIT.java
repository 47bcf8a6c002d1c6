package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a request happens to set in motion is not bound to it for ever. */
class LazyBeanIT extends SharedSamples {
    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aTimerSetByANewBeanOutlivesTheRequestThatMadeIt(Sample sample) {
        Job timer = sample.jobNamed("heartbeat");
        Job first = sample.job("/lazy/heartbeat");
        first.stopInJava(Stop.HANG_UP);
        first.awaitEnd();
        timer.resume();
        eventually().until(() -> !timer.rows().isEmpty() || !timer.events().isEmpty());
        assertThat(timer.events()).isEmpty();
        assertThat(timer.rows()).containsExactly("tick");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void theCreationOfABeanIsNotStopped(Sample sample) {
        Job first = sample.job("/lazy/catalogue");
        try (var hold = sample.hold()) {
            first.stopInQuery(Stop.HANG_UP);
            sample.assertStaysStalled(Stop.MOMENT);
        }
        first.awaitEnd();
        assertThat(sample.jobNamed("catalogue").rows()).containsExactly("loaded");
    }

    @Test
    void aTimerSetByAStoppedMethodWorksOnceTheTimeForCleanUpIsOver() {
        Job job = Sample.named("limited").job("/lazy/timer");
        job.stopInQuery(Stop.HANG_UP);
        job.awaitEnd();
        Meanwhile.holds(Stop.PAST_SHORT, "the timer is idle", () -> job.rows().isEmpty());
        job.resume();
        eventually().untilAsserted(() -> assertThat(job.rows()).containsExactly("tick"));
    }
}
