package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.samples.stops.api.Exemptions;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** No stop reaches exempt work, and its caller is answered in time all the same. */
class ExemptWorkIT extends SharedSamples {
    private final Sample sample = Sample.curfew();

    static Stream<Arguments> stops() {
        return Stream.of(Exemptions.Way.values())
                .flatMap(way -> Stream.of(Stop.values()).map(stop -> Arguments.of(way, stop)));
    }

    @ParameterizedTest
    @MethodSource("stops")
    void itRunsToItsEndOnItsThreadAndTheNextStatementFails(Exemptions.Way way, Stop stop) {
        Job job = stopDuring("way=" + way, stop);
        assertThat(job.events()).contains("same thread", "exempt done", "after failed");
        assertThat(job.rows()).containsExactly("one", "two");
    }

    @ParameterizedTest
    @MethodSource("stops")
    void aTransactionThatItJoinedRollsBackAfterwards(Exemptions.Way way, Stop stop) {
        Job job = stopDuring("transaction=true&way=" + way, stop);
        assertThat(job.events()).contains("same thread", "exempt done");
        assertThat(job.rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void itMayBeginAfterTheStop(Exemptions.Way way) {
        Job job = sample.job("/exempt?pause=true&way=" + way);
        job.stopInJava(Stop.HANG_UP);
        assertThat(job.awaitEnd().events()).contains("same thread", "exempt done");
        assertThat(job.rows()).containsExactly("one", "two");
    }

    @ParameterizedTest
    @EnumSource
    void withoutAStopItCommitsWithTheTransactionThatItJoined(Exemptions.Way way) {
        Job job = sample.job("/exempt?transaction=true&way=" + way);
        job.send().expect(204);
        assertThat(job.rows()).containsExactly("before", "one", "two");
    }

    private Job stopDuring(String how, Stop stop) {
        Job job = sample.job("/exempt?" + how);
        try (var hold = sample.hold()) {
            job.stopInQuery(stop);
            sample.assertStaysStalled(Stop.MOMENT);
        }
        return job.awaitEnd();
    }
}
