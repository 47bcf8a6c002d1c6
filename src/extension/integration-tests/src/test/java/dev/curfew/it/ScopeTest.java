package dev.curfew.it;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.it.probe.EdgeResource;
import dev.curfew.testing.Answer;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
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
}
