package dev.curfew.internal.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.problem.Problem;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.shutdown.ShutdownListener;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.ConfigProvider;

/** Answers the requests that would outlast a graceful shutdown, just before it ends, and so stops their work. */
public final class GracefulShutdown implements ShutdownListener {
    static final Problem SHUTTING_DOWN = Problem.unavailable("shutting-down", "This process is shutting down.");
    private static final long AHEAD_MS = 500;

    @Override
    public void shutdown(ShutdownNotification notification) {
        var container = Arc.container();
        Gate gate = container == null ? null : container.instance(Gate.class).get();
        if (gate != null) {
            long graceMs = ConfigProvider.getConfig()
                    .getOptionalValue("quarkus.shutdown.timeout", Duration.class)
                    .map(Duration::toMillis)
                    .orElse(0L);
            Runnable refuse = () -> gate.loops.values().forEach(loop -> loop.executor.execute(() -> refuseAll(loop)));
            if (graceMs == 0) {
                refuse.run();
            } else {
                CompletableFuture.delayedExecutor(Math.max(graceMs / 2, graceMs - AHEAD_MS), MILLISECONDS)
                        .execute(refuse);
            }
        }
        notification.done();
    }

    private static void refuseAll(EventLoopState loop) {
        loop.running().forEach(scope -> scope.execute(() -> scope.expired(SHUTTING_DOWN)));
    }
}
