package dev.curfew.policy.input;

import static dev.curfew.probe.Rig.CALLER;
import static dev.curfew.testing.Patience.eventually;

import dev.curfew.probe.Rig;
import dev.curfew.testing.Wire;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
@TestProfile(Rig.Profile.class)
class BodiesTest {
    @Inject
    Bodies bodies;

    @ParameterizedTest
    @ValueSource(strings = {"/ordinary/webhook", "/probe/echo"})
    void aHangUpInMidBodyGivesItsMemoryBack(String path) {
        try (Wire caller = CALLER.request("POST", path)
                .header("Content-Type", "application/json")
                .openHead("Content-Length: 20000")) {
            caller.write(" ".repeat(10_000));
            eventually().until(() -> bodies.heldBytes() == 10_000);
        }

        eventually().until(() -> bodies.heldBytes() == 0);
    }
}
