package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObserverIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"curfew, HANG_UP", "curfew, EXPIRY", "stock, HANG_UP"})
    void whatFollowsACommitIsNotLostToAStop(Sample sample, Stop stop) {
        Job job = sample.job("/observed");

        job.stopInJava(stop);

        assertThat(job.awaitEnd().rows()).containsExactly("order", "receipt");
    }
}
