package dev.curfew.shop;

import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ChaosIT {
    @Test
    void nothingIsLostOrLeakedUnderFaults() throws Exception {
        try (var run = new ChaosRun(Optional.empty())) {
            run.assertNothingIsLostOrLeaked();
        }
    }
}
