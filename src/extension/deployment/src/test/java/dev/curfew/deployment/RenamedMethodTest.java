package dev.curfew.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RenamedMethodTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withEmptyApplication()
            .addBuildChainCustomizer(chain -> chain.addBuildStep(
                            step -> step.produce(Hook.atStart("io.quarkus.arc.Arc", "renamed", "(", code -> {})))
                    .produces(BytecodeTransformerBuildItem.class)
                    .build())
            .assertException(
                    failure -> assertThat(failure)
                            .hasStackTraceContaining(
                                    "Curfew does not fit this version of Quarkus or of a library: there is no io.quarkus.arc.Arc.renamed"));

    @Test
    void failsTheBuild() {
        throw new AssertionError("It has been built.");
    }
}
