package dev.curfew.it;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.deadline.Jobs;
import io.netty.channel.EventLoop;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Inject;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

@QuarkusTest
class JobsTest extends RuntimeTest {
    @Inject
    Jobs jobs;

    @Inject
    Vertx vertx;

    /** The server's listeners get their loops in turn, so a run that took a turn between them would put two on one. */
    @Test
    void aRunTakesNoTurnOfTheEventLoops() {
        var loops = ((VertxInternal) vertx).getEventLoopGroup();
        long all = StreamSupport.stream(loops.spliterator(), false).count();
        Supplier<EventLoop> afterAllButOneRun = () -> {
            for (int run = 1; run < all; run++) {
                jobs.run("insert", Uni.createFrom()::voidItem)
                        .toCompletableFuture()
                        .join();
            }
            return loops.next();
        };
        // Another thread may take a turn now and then, but not between each two of so many.
        eventually().until(() -> {
            var turns = Stream.generate(afterAllButOneRun).limit(20).toList();
            return IntStream.range(1, turns.size()).noneMatch(i -> turns.get(i).equals(turns.get(i - 1)));
        });
    }
}
