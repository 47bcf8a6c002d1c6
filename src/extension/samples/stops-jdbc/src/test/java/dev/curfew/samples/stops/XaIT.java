package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction over two XA datasources commits in both or in neither. */
class XaIT extends SharedSamples {
    @AfterEach
    void nothingStaysPrepared() {
        Sample.started()
                .forEach(sample -> assertThat(sample.twoPhase.column("SELECT gid FROM pg_prepared_xacts"))
                        .isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void itCommits(Sample sample) {
        assertCommits(sample);
    }

    @ParameterizedTest
    @EnumSource
    void aStopInAQueryRollsBothBack(Stop how) {
        Sample sample = Sample.curfew();
        assertCommits(sample);
        Job job = sample.job("/xa?second=second&then=SELECT+held()");
        try (var hold = sample.hold(sample.twoPhase)) {
            job.stop(how, () -> sample.awaitStalled(sample.twoPhase, 1));
            job.awaitEnd();
        }
        assertThat(job.rows(sample.twoPhase)).isEmpty();
        assertCommits(sample);
    }

    @ParameterizedTest
    @EnumSource
    void aStopInJavaRollsBothBack(Stop how) {
        Sample sample = Sample.curfew();
        assertCommits(sample);
        Job job = sample.job("/xa?second=second&then=pause");
        job.stopInJava(how);
        assertThat(job.awaitEnd().rows(sample.twoPhase)).isEmpty();
        assertCommits(sample);
    }

    @ParameterizedTest
    @EnumSource
    void aStopInTheFirstPhaseLeavesBothToCommit(Stop how) {
        Sample sample = Sample.curfew();
        assertCommits(sample);
        Job job = sample.job("/xa?second=late");
        try (var hold = sample.hold(sample.twoPhase)) {
            job.stop(how, () -> sample.awaitStalled(sample.twoPhase, 1));
            sample.assertStaysStalled(sample.twoPhase, Stop.MOMENT);
        }
        assertThat(job.awaitEnd().rows(sample.twoPhase)).containsExactly("first", "late");
        assertCommits(sample);
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aLostConnectionMakesRoomForTheRetry(Sample sample) {
        Job job = sample.job("/xa/retry");
        job.send().expect(204);
        assertThat(job.events()).containsExactly("first try failed");
        assertThat(job.rows(sample.twoPhase)).containsExactly("kept");
    }

    private static void assertCommits(Sample sample) {
        Job job = sample.job("/xa?second=second");
        job.send().expect(204);
        assertThat(job.rows(sample.twoPhase)).containsExactly("first", "second");
    }
}
