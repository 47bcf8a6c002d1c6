package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Curfew sends along with a statement changes nothing when that statement fails, or is partly undone. */
class FailedStatementIT extends SharedSamples {
    private static final String TIMEOUT = "SELECT timeout_ms()";

    @AfterEach
    void wipe() {
        Sample.started().forEach(sample -> sample.get("/session/wipe").send().expect(204));
    }

    /** A budget of zero stands for none. */
    private static String run(Sample sample, String db, int budgetMs, String... steps) {
        String query =
                Stream.of(steps).map(step -> "&step=" + Http.encode(step)).collect(joining());
        Http.Request request = sample.service.http().get("/script?db=" + db + query);
        return (budgetMs == 0 ? request : request.timeoutMs(budgetMs))
                .send()
                .expect(200)
                .body();
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void anEarlierBudgetIsNotTakenForTheApplicationsOwnTimeout(Sample sample) {
        run(sample, "single", 20_000, "SELECT 1");
        assertThat(run(sample, "single", 40_000, "SELECT 1 / 0")).isEqualTo("22012");
        run(sample, "single", 60_000, "manual", "SELECT 1", "SET LOCAL statement_timeout = '5s'", "commit");
        assertThat(run(sample, "single", 0, TIMEOUT)).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void workWithNoDeadlineKeepsItsOwnTimeoutPastASavepoint(Sample sample) {
        run(sample, "single", 20_000, "SELECT 1");
        assertThat(run(
                        sample,
                        "single",
                        0,
                        "manual",
                        "SELECT 1",
                        "SET LOCAL statement_timeout = 600000",
                        "SAVEPOINT before",
                        "SELECT 1 / 0",
                        "ROLLBACK TO before",
                        TIMEOUT))
                .isEqualTo("600000");
    }

    @ParameterizedTest
    @CsvSource({
        "curfew, single, ROLLBACK TO before",
        "curfew, single, COMMIT AND CHAIN",
        "curfew, pooled, ROLLBACK TO before",
        "stock, single, ROLLBACK TO before"
    })
    void theApplicationsOwnTimeoutIsNotPutBackOnceItIsUndone(Sample sample, String db, String undo) {
        String timeoutMs = run(
                sample,
                db,
                20_000,
                "manual",
                "SELECT 1",
                "SAVEPOINT before",
                "SET LOCAL statement_timeout = 900",
                undo,
                TIMEOUT);
        assertThat(timeoutMs).isNotEqualTo("900").containsOnlyDigits();
    }

    @ParameterizedTest
    @ValueSource(strings = {"COMMIT AND CHAIN", "COMMIT; BEGIN", "commit"})
    void norDoesItGetAnEarlierBudgetInItsNextTransaction(String end) {
        run(Sample.curfew(), "single", 20_000, "SELECT 1");
        assertThat(run(Sample.curfew(), "single", 0, "manual", "SELECT 1", end, TIMEOUT))
                .isEqualTo("0");
    }

    /** A failure undoes what was set for the transaction, and Postgres then goes by the session's. */
    @Test
    void noTimeoutForIdleTransactionsIsLeftOnTheSession() {
        run(Sample.curfew(), "single", 20_000, "manual", "SET LOCAL search_path = public", "commit");
        assertThat(run(Sample.curfew(), "single", 20_000, "SELECT idle_timeout_ms()"))
                .isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource({"curfew, single", "curfew, pooled", "stock, pooled"})
    void withAutosaveTheIsolationCanStillBeSet(Sample sample, String db) {
        assertThat(run(
                        sample,
                        db,
                        20_000,
                        "autosave",
                        "manual",
                        "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE",
                        "SELECT 1 / 0",
                        "SELECT current_setting('transaction_isolation')"))
                .isEqualTo("serializable");
    }

    @ParameterizedTest
    @CsvSource({"curfew, single", "curfew, pooled", "stock, single"})
    void aReadOnlyTransactionStaysSo(Sample sample, String db) {
        assertThat(run(sample, db, 20_000, "read only", "manual", "INSERT INTO shape SELECT * FROM shape WHERE false"))
                .isEqualTo("25006");
    }

    @ParameterizedTest
    @CsvSource({"curfew, single", "curfew, pooled", "stock, pooled"})
    void aBatchThatFailsReportsWhatItHasWritten(Sample sample, String db) {
        Job job = sample.job("/script/batch?db=" + db);
        int reported = Integer.parseInt(job.send().expect(200).body());
        assertThat(reported).isLessThan(600).isEqualTo(job.rows().size());
    }

    /** The damage stands for a cancel or a timeout, which cannot be aimed at so short a command. */
    @Test
    void aWriteDoesNotCommitByItselfIfItsBeginFails() {
        Sample sample = Sample.curfew();
        Job job = sample.job("");
        // An earlier test may have left a dead connection in the pool.
        eventually().until(() -> sample.get("/statement/pid?db=remote").send().status() == 200);
        sample.network.rule((link, toServer, chunk) -> link.damage(sent -> sent.replace("BEGIN", "BEGUN")));
        String write = "INSERT INTO note (run, name) VALUES ('" + job.id() + "', 'alone')";
        assertThat(run(sample, "remote", 20_000, "manual", write)).isEqualTo("42601");
        assertThat(job.rows()).isEmpty();
    }
}
