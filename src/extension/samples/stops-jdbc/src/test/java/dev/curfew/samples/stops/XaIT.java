package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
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
        try (var hold = sample.twoPhase.hold("SELECT pg_advisory_xact_lock(1)")) {
            job.stop(how, () -> eventually().until(() -> sample.twoPhase.stalled() == 1));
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
        try (var hold = sample.twoPhase.hold("SELECT pg_advisory_xact_lock(1)")) {
            job.stop(how, () -> eventually().until(() -> sample.twoPhase.stalled() == 1));
            Meanwhile.holds(Stop.MOMENT, "it is still being prepared", () -> sample.twoPhase.stalled() == 1);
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
