package dev.curfew.shop.deployment;

import dev.curfew.shop.ChaosRun;
import java.util.Optional;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Isolated("It takes every core")
class PooledChaosIT {
    @ParameterizedTest
    @MethodSource(PoolerIT.EACH_PROGRAM)
    void threeReplicasOnFourServerConnectionsLoseAndLeakNothing(String program) throws Exception {
        try (var run = new ChaosRun(Optional.of(program))) {
            run.assertNothingIsLostOrLeaked();
        }
    }
}
