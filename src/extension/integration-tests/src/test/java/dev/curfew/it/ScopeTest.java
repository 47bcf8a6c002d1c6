package dev.curfew.deadline;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.probe.EdgeResource;
import dev.curfew.probe.Log;
import dev.curfew.probe.Rig;
import dev.curfew.probe.RuntimeTest;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Wire;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
@TestProfile(Rig.Profile.class)
class ScopeTest extends RuntimeTest {
    @ParameterizedTest
    @ValueSource(strings = {"uni", "uni?eager=true", "multi", "job"})
    void expiryCancelsTheCodesOwnRetryLoop(String kind) {
        Rig.CALLER
                .get("/edge/endless/" + kind)
                .timeoutMs(kind.equals("job") ? 20_000 : 700)
                .send()
                .expect(504);
        eventually().until(() -> EdgeResource.ENDLESS.get() == 0);
    }

    @Test
    void aWriteWhoseMethodRanIsNeverCalledNotApplied() {
        Answer late = Rig.CALLER
                .request("POST", "/edge/job?id=outlasts")
                .timeoutMs(600)
                .send()
                .expect(504);
        assertThat(late.text("outcome")).isEqualTo("unknown");
        eventually().until(() -> Rig.hasRow("outlasts"));
    }

    @Test
    void whatFollowsAJobRunsInTheRequestsScopeAgain() {
        Rig.CALLER
                .request("POST", "/edge/job/then?id=after")
                .header("X-Request-Id", "mine")
                .send()
                .expect(200);
        assertThat(Rig.hasRow("after-name-mine")).isTrue();
    }

    @Test
    void codeCanRetryAConflictWithinItsBudget() {
        assertThat(Rig.CALLER
                        .request("POST", "/edge/conflicts")
                        .send()
                        .expect(200)
                        .body())
                .isEqualTo("3");
    }

    @Test
    void aBugIsLoggedHoweverManyExpectedFailuresComeBeforeIt() {
        try (var log = new Log();
                var caller = new Wire(Rig.CALLER.port())) {
            for (int round = 0; round < 5; round++) {
                caller.write("GET /probe/nap HTTP/1.1\r\nHost: x\r\nX-Request-Timeout-Ms: 0\r\n\r\n".repeat(150));
                IntStream.range(0, 150).forEach(i -> caller.answer().expect(504));
                Rig.CALLER
                        .get("/probe/bug")
                        .header("X-Request-Id", "bug-" + round)
                        .send()
                        .expect(500);
                log.await("[bug-" + round + "]");
            }
        }
    }
}
