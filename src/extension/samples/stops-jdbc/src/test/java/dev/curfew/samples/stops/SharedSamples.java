package dev.curfew.samples.stops;

import org.junit.jupiter.api.AfterEach;

/** Keeps a test that fails from taking others with it. */
abstract class SharedSamples {
    @AfterEach
    void settle() {
        Sample.started().forEach(Sample::settle);
    }
}
