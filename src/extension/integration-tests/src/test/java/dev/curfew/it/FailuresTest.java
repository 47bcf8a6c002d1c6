package dev.curfew.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.probe.Log;
import dev.curfew.probe.Rig;
import dev.curfew.probe.RuntimeTest;
import dev.curfew.testing.Answer;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the caller and the log are told when a statement fails. */
@QuarkusTest
@TestProfile(Rig.Profile.class)
class FailuresTest extends RuntimeTest {
    @AutoClose
    private final Log log = new Log();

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
        "57014, 503, database-unavailable",
        "42P01, 500, internal-error"
    })
    void eachStateHasItsAnswerAndIsLogged(String state, int status, String code) {
        run("DO $$ BEGIN RAISE SQLSTATE '" + state + "'; END $$").expect(status, code);
        log.await(state);
    }

    @Test
    void aValueThatTheClientCannotReadIsABugAndNoOutage() {
        run("SELECT '24:00:00'::time").expect(500, "internal-error");
        log.await("DateTimeException");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "uuid"})
    void anArgumentThatDoesNotFitIsNotLogged(String type) {
        Rig.CALLER.get("/edge/argument?value=hunter2&type=" + type).send().expect(500);
        assertThat(log.await("500 internal-error")).doesNotContain("hunter2");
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
