package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What code would have removed in {@code finally} does not reach the connection's next user. */
class SessionStateIT extends SharedSamples {
    static Stream<Arguments> states() {
        return Stream.of(SessionResource.State.values())
                .flatMap(state -> Stream.of(Arguments.of(state, false), Arguments.of(state, true)));
    }

    @ParameterizedTest
    @MethodSource("states")
    void aHangUpDuringTheQueryLeavesACleanConnection(SessionResource.State state, boolean transaction) {
        Job job = use(Sample.curfew(), state, "transaction=" + transaction);
        job.stopInQuery(Stop.HANG_UP);
        assertClean(job);
    }

    @ParameterizedTest
    @MethodSource("states")
    void aHangUpDuringJavaCodeLeavesACleanConnection(SessionResource.State state, boolean transaction) {
        for (Sample sample : List.of(Sample.named("stock"), Sample.curfew())) {
            Job job = use(sample, state, "pause=true&transaction=" + transaction);
            job.stopInJava(Stop.HANG_UP);
            assertClean(job);
        }
    }

    @ParameterizedTest
    @CsvSource({"SEARCH_PATH, HANG_UP", "SEARCH_PATH, EXPIRY", "LOCK, HANG_UP"})
    void aCancelFollowedByAPlainResetKeepsTheConnection(SessionResource.State state, Stop stop) {
        Job job = use(Sample.curfew(), state, "pause=false");
        String before = pid();
        job.stopInQuery(stop);
        assertClean(job);
        assertThat(pid()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"SEARCH_PATH, HANG_UP", "LOCK, HANG_UP", "LOCK, EXPIRY"})
    void aPlainResetAfterAStopInJavaCodeKeepsTheConnection(SessionResource.State state, Stop stop) {
        Job job = use(Sample.curfew(), state, "pause=true");
        String before = pid();
        job.stopInJava(stop);
        assertClean(job);
        assertThat(pid()).isEqualTo(before);
    }

    @Test
    void aConnectionWhoseCleanUpWasRefusedIsReplaced() {
        Job job = use(Sample.curfew(), SessionResource.State.LEFT_BY_FUNCTION, "pause=true");
        String before = pid();
        job.stopInJava(Stop.HANG_UP);
        job.awaitEnd();
        assertThat(pid()).isNotEqualTo(before);
        assertClean(job);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stock", "curfew"})
    void aResetThatIsRolledBackIsNotMadeUpForByAnother(Sample sample) {
        sample.get("/session/wipe").send().expect(204);
        Job job = sample.job("/session/reset-in-transaction");

        job.stopInJava(Stop.HANG_UP);

        assertClean(job);
    }

    private static Job use(Sample sample, SessionResource.State state, String how) {
        sample.get("/session/wipe").send().expect(204);
        return sample.job("/session?state=" + state + "&" + how);
    }

    private static String pid() {
        return Sample.curfew()
                .get("/statement/pid?db=single")
                .send()
                .expect(200)
                .body();
    }

    private static void assertClean(Job job) {
        Sample sample = job.awaitEnd().sample();
        assertThat(sample.get("/session/state").send().expect(200).body())
                .as("%s", sample)
                .isEqualTo("\"$user\", public");
        String next = sample.get("/statement/pid?db=single").send().expect(200).body();
        String holdsLock = "pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')";
        assertThat(sample.db.backends(holdsLock))
                .as("the holders of the lock in %s", sample)
                .doesNotContain(next);
        eventually().until(() -> sample.db.backends(holdsLock).isEmpty());
    }
}
