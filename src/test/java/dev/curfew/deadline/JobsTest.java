package dev.curfew.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.probe.Rig;
import dev.curfew.probe.RuntimeTest;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@QuarkusTest
@TestProfile(Rig.Profile.class)
class JobsTest extends RuntimeTest {
    @Inject
    Jobs jobs;

    /** The server's listeners get their loops in turn, so a run that took a turn between them would put two on one. */
    @Test
    void aRunTakesNoTurnOfTheEventLoops() {
        Stream<Thread> loops =
                Stream.generate(() -> jobs.run("insert", () -> Uni.createFrom().item(Thread::currentThread))
                        .toCompletableFuture()
                        .join());
        assertThat(loops.limit(8).distinct()).hasSize(1);
    }
}
