package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code COPY} goes past the JDBC interfaces, and stops all the same. */
class CopyIT extends SharedSamples {
    @ParameterizedTest
    @EnumSource
    void aHangUpCancelsIt(CopyResource.Via via) {
        Sample sample = Sample.curfew();
        Job job = sample.job("/copy/out?via=" + via);
        try (var hold = sample.hold()) {
            job.stopInQuery(Stop.HANG_UP);
            job.awaitEnd();
            assertThat(sample.db.stalled()).isZero();
        }
        sample.get("/statement/pid?db=single").send().expect(200);
    }

    @ParameterizedTest
    @EnumSource
    void itDoesNotBeginAfterAStop(CopyResource.Via via) {
        Job job = Sample.curfew().job("/copy/in?via=" + via);
        job.stopInJava(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("copy failed");
        assertThat(job.rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void itHasTheTimeoutOfItsOwnBudgetAndNotTheLastUsers(CopyResource.Via via) {
        Sample sample = Sample.curfew();
        sample.job("/statement/pid?db=single").within(5000).send().expect(200);
        assertThat(sample.job("/copy/out?via=" + via).send().expect(200).json().asInt())
                .isBetween(20_000, Stop.LONG_MS * 11 / 10);
    }

    @ParameterizedTest
    @CsvSource({"curfew, API", "curfew, MANAGER", "stock, API", "stock, MANAGER"})
    void inTimeItWritesItsRows(Sample sample, CopyResource.Via via) {
        Job job = sample.job("/copy/in?via=" + via);
        job.resume();
        job.send().expect(204);
        assertThat(job.rows()).containsExactly("copied");
    }
}
