package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Where a statement's timeout is hard to set, the statement still does what it does without Curfew. */
class PoolerAndStandbyIT extends SharedSamples {
    static Stream<Arguments> setUps() {
        return Stream.of("curfew", "stock")
                .flatMap(sample ->
                        Stream.of("pooled", "statementwise", "replicated").map(db -> Arguments.of(sample, db)));
    }

    @ParameterizedTest
    @MethodSource("setUps")
    void aBatchOfProceduresThatCommitRunsEachOnce(Sample sample, String db) {
        for (boolean prepared : List.of(true, false)) {
            Job job = sample.job("/statement/batch?db=" + db + "&prepared=" + prepared);
            Answer answer = job.send().expect(200);
            assertThat(job.rows(database(sample, db))).containsExactly("one", "two");
            assertThat(answer.body()).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @MethodSource("setUps")
    void aWriteAndAProcedureThatCommitsRunOnce(Sample sample, String db) {
        for (String statement : List.of("write", "call")) {
            Job job = sample.job("/statement/" + statement + "?db=" + db);
            job.send().expect(204);
            assertThat(job.rows(database(sample, db))).containsExactly("written");
        }
    }

    @ParameterizedTest
    @MethodSource("setUps")
    void aPreparedSelectSurvivesANewColumn(Sample sample, String db) {
        Http.Request select = sample.get("/statement/columns?db=" + db);
        int columns = 0;
        for (int use = 0; use < 10; use++) { // The driver prepares on the server from the fifth use.
            columns = select.send().expect(200).json().asInt();
        }
        database(sample, db).execute("ALTER TABLE shape ADD COLUMN added_" + columns + " int");
        assertThat(select.send().expect(200).json().asInt()).isEqualTo(columns + 1);
    }

    @ParameterizedTest
    @CsvSource({"pooled, HANG_UP", "statementwise, HANG_UP", "statementwise, EXPIRY"})
    void aStatementBehindAPoolerStops(String db, Stop stop) {
        Sample sample = Sample.curfew();
        sample.get("/statement/pid?db=" + db).send().expect(200);
        Job job = sample.job("/statement/slow?db=" + db);
        job.stopInQuery(stop);
        job.awaitEnd();
        sample.awaitStalled(0);
    }

    @ParameterizedTest
    @CsvSource({"curfew, call", "curfew, block", "curfew, batch", "stock, call"})
    void aProceduresCommitStaysInvisibleUntilTheStandbyHasIt(Sample sample, String statement) {
        TestDatabase primary = sample.replicated;
        Job job = sample.job("/statement/" + statement + "?db=replicated&prepared=true");
        sample.get("/statement/pid?db=replicated").send().expect(200);
        long before = notes(primary);
        try (var outage = Sample.PRIMARY.withoutStandby();
                Wire caller = job.within(Stop.SHORT_MS).open()) {
            eventually().until(() -> primary.backends("wait_event = 'SyncRep'").size() == 1);
            Meanwhile.holds(Stop.PAST_SHORT, "the row is invisible", () -> notes(primary) == before);
        }
        eventually()
                .until(() -> notes(primary) > before
                        && primary.backends("state <> 'idle'").isEmpty());
    }

    private static long notes(TestDatabase database) {
        return database.number("SELECT count(*) FROM note");
    }

    private static TestDatabase database(Sample sample, String db) {
        return db.equals("replicated") ? sample.replicated : sample.db;
    }
}
