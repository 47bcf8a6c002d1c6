package dev.curfew.shop;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class ChaosIT {
    @Test
    void nothingIsLostOrLeakedUnderFaults() throws Exception {
        try (var run = new ChaosRun(Optional.empty())) {
            run.assertNothingIsLostOrLeaked();
        }
    }
}
