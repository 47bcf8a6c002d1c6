package dev.curfew.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnknownOperationTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withEmptyApplication()
            .overrideConfigKey("quarkus.http.test-port", "0")
            .overrideRuntimeConfigKey("curfew.operations.nothing.p99", "1s")
            .assertException(failure ->
                    assertThat(failure).hasStackTraceContaining("curfew.operations.nothing names no operation"));

    @Test
    void stopsTheStart() {
        throw new AssertionError("It has started.");
    }
}
