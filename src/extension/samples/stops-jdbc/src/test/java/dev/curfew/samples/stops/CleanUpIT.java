package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A stop is one failure, after which the code has a little time to clean up. */
class CleanUpIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"HANG_UP, false", "HANG_UP, true", "EXPIRY, false"})
    void aRowTakenBeforeAStoppedQueryIsFreed(Stop stop, boolean transaction) {
        Job job = Sample.curfew().job("/clean-up/claim?transaction=" + transaction);
        job.stopInQuery(stop);
        assertThat(job.awaitEnd().rows()).containsExactly("free");
    }

    @ParameterizedTest
    @EnumSource
    void aRowTakenBeforeAStoppedCallIsFreed(Stop stop) {
        Job job = Sample.curfew().job("/clean-up/claim?call=true");
        job.stopInCall(stop);
        assertThat(job.awaitEnd().rows()).containsExactly("free");
    }

    @ParameterizedTest
    @EnumSource
    void afterAStopInJavaCodeTheFirstStatementFailsAndTheNextCommits(Stop stop) {
        Job job = Sample.curfew().job("/clean-up/after-pause?connected=true");
        job.stopInJava(stop);
        assertThat(job.awaitEnd().events()).contains("first failed", "second done");
        assertThat(job.rows()).containsExactly("before", "second");
    }

    @Test
    void theTimeForCleanUpIsASetting() {
        Sample sample = Sample.curfew();
        Job job = sample.job("/clean-up/lengthy");
        try (var hold = sample.hold()) {
            job.stopInQuery(Stop.HANG_UP);
            job.await("prompt done");
            sample.awaitStalled(1);
            sample.assertStaysStalled(Stop.PAST_SHORT);
        }
        assertThat(job.awaitEnd().rows()).containsExactly("prompt", "clean-up", "first", "second");
    }

    @Test
    void beyondTheTimeForCleanUpStatementsFailUntilTheMethodEnds() {
        Sample sample = Sample.named("limited");
        Job job = sample.job("/clean-up/lengthy");
        try (var hold = sample.hold()) {
            job.stopInQuery(Stop.HANG_UP);
            job.awaitEnd();
        }
        assertThat(job.events())
                .contains("query failed", "prompt done", "clean-up failed", "first failed", "second failed");
        assertThat(job.rows()).containsExactly("prompt");
    }
}
