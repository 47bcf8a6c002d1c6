package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fetching a cursor's next page is a statement like any other. */
class CursorIT extends SharedSamples {
    @Test
    void aHangUpCancelsTheFetchOfAPage() {
        Sample sample = Sample.curfew();
        Job job = sample.job("/cursor");
        try (var hold = sample.hold()) {
            job.stopInQuery(Stop.HANG_UP);
            assertThat(job.awaitEnd().events()).contains("first page done", "second page failed");
            assertThat(sample.db.stalled()).isZero();
        }
    }

    @Test
    void noPageIsFetchedAfterAStop() {
        Job job = Sample.curfew().job("/cursor?pause=true");
        job.stopInJava(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("first page done", "second page failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void inTimeEveryPageIsRead(Sample sample) {
        Job job = sample.job("/cursor");
        job.send().expect(204);
        assertThat(job.events()).contains("first page done", "second page done");
    }
}
