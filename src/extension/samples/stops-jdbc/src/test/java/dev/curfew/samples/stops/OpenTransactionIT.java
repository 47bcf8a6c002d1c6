package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A JTA transaction that is open at the stop commits nothing, though the code swallows every failure. */
class OpenTransactionIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"HANG_UP, true", "HANG_UP, false", "EXPIRY, false"})
    void aStopInJavaCodeCommitsNothing(Stop stop, boolean connected) {
        Job job = Sample.curfew().job("/clean-up/after-pause?transaction=true&connected=" + connected);
        job.stopInJava(stop);
        assertThat(job.awaitEnd().events()).contains("first failed");
        assertThat(job.rows()).isEmpty();
    }

    @Test
    void aStopInAQueryCommitsNothing() {
        Job job = Sample.curfew().job("/clean-up/after-query");
        job.stopInQuery(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("query failed");
        assertThat(job.rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStopInACallCommitsNothing(boolean connected) {
        Job job = Sample.curfew().job("/clean-up/after-call?connected=" + connected);
        job.stopInCall(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("call failed");
        assertThat(job.rows()).isEmpty();
    }

    @Test
    void aCommitThatComesFirstAfterTheStopFails() {
        Job job = Sample.curfew().job("/clean-up/only-commit");
        job.stopInJava(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("transaction failed");
        assertThat(job.rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void closingTheConnectionAfterAStoppedCallCommitsNothing(Stop stop) {
        Job job = Sample.curfew().job("/clean-up/unclosed-transaction");

        job.stopInCall(stop);

        assertThat(job.awaitEnd().rows()).isEmpty();
    }
}
