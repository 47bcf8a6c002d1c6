package dev.curfew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Log;
import io.quarkus.test.junit.QuarkusTest;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the caller and the log are told when a statement fails. */
@QuarkusTest
class FailuresTest extends RuntimeTest {
    @AutoClose
    private final Log log = new Log("dev.curfew");

    /** A failure that is no problem passes through to the application, and if that does nothing, Quarkus logs it. */
    @AutoClose
    private final Log bugs = new Log("io.quarkus.vertx.http.runtime.QuarkusErrorHandler");

    private static Answer run(String sql) {
        return Rig.CALLER
                .request("POST", "/edge/sql")
                .body("text/plain", sql.getBytes(UTF_8))
                .send();
    }

    @ParameterizedTest
    @CsvSource({
        "40001, 503, database-conflict",
        "40P01, 503, database-conflict",
        "55P03, 503, database-conflict",
        "53100, 503, database-unavailable",
        "57014, 503, database-unavailable"
    })
    void eachStateHasItsAnswerAndIsLogged(String state, int status, String code) {
        run("DO $$ BEGIN RAISE SQLSTATE '" + state + "'; END $$").expect(status, code);
        log.await(state);
    }

    @Test
    void anErrorInTheSqlItselfIsABug() {
        run("DO $$ BEGIN RAISE SQLSTATE '42P01'; END $$").expect(500);
        bugs.await("42P01");
    }

    @Test
    void aValueThatTheClientCannotReadIsABugAndNoOutage() {
        run("SELECT '24:00:00'::time").expect(500);
        bugs.await("DateTimeException");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "uuid"})
    void anArgumentThatDoesNotFitIsNotLogged(String type) {
        Rig.CALLER
                .get("/edge/argument?type=" + type)
                .header("Value", "hunter2")
                .send()
                .expect(500);
        assertThat(bugs.await("/edge/argument") + log.text()).doesNotContain("hunter2");
    }

    @Test
    void reachingTheLongestStatementNamesItsSetting() {
        String setting = "curfew.operations.brief-statements.max-statement-time";
        assertThat(Rig.CALLER
                        .get("/edge/brief?seconds=90&pauseMs=1")
                        .send()
                        .expect(504, "deadline-exceeded")
                        .text("detail"))
                .contains(setting);
        log.await(setting);
    }

    @Test
    void aTransactionMayPauseForLongerThanItsLongestStatement() {
        Rig.CALLER.get("/edge/brief?seconds=0&pauseMs=800").send().expect(200);
    }

    @Test
    void aColumnThatIsWidenedUnderAPreparedStatementFailsNothing() {
        Rig.DB.execute("CREATE TABLE widened (name varchar(10))");
        run("SELECT name FROM widened").expect(200);
        Rig.DB.execute("ALTER TABLE widened ALTER name TYPE text");
        IntStream.range(0, 2 * Rig.POOL)
                .forEach(i -> run("SELECT name FROM widened").expect(200));
    }
}
