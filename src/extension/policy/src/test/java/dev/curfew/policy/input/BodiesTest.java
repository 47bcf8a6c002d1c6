package dev.curfew.policy.input;

import static dev.curfew.policy.Rig.CALLER;
import static dev.curfew.testing.Patience.eventually;

import dev.curfew.policy.Rig;
import dev.curfew.testing.Wire;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
@QuarkusTestResource(Rig.Lifecycle.class)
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
