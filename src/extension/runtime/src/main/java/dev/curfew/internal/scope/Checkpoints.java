package dev.curfew.internal.scope;

import io.quarkus.runtime.LaunchMode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The moments of a request at which a test can stop it. Outside a test, the JIT compiler removes every call of this. */
public final class Checkpoints {
    private static final boolean IN_TEST = LaunchMode.current() == LaunchMode.TEST;

    /** What a request is about to do. */
    public enum Point {
        ARRIVAL,
        STATEMENT,
        CALL,
        COMMIT,
        ANSWER
    }

    private static volatile @Nullable BiConsumer<AbstractScope, Point> watcher;

    private Checkpoints() {}

    /** While there is a watcher, every request has a deadline. */
    public static void watch(@Nullable BiConsumer<AbstractScope, Point> next) {
        if (!IN_TEST) {
            throw new IllegalStateException("Requests can be cut only in a @QuarkusTest.");
        }
        watcher = next;
    }

    public static boolean areWatched() {
        return IN_TEST && watcher != null;
    }

    public static void reach(@Nullable AbstractScope scope, Point point) {
        BiConsumer<AbstractScope, Point> told = IN_TEST ? watcher : null;
        if (told != null && scope != null) {
            told.accept(scope.root(), point);
        }
    }

    /** Ends the request's budget now, and returns when it has been stopped. */
    public static void expire(AbstractScope request) {
        var done = new CompletableFuture<Boolean>();
        request.execute(() -> {
            request.expireIfUnanswered();
            done.complete(true);
        });
        done.orTimeout(1, TimeUnit.MINUTES).join();
    }

    /** Whether its method has ended, and with it the clean-up. */
    public static boolean isOver(AbstractScope request) {
        Lifecycle lifecycle = request.lifecycle();
        return lifecycle.phase() == Phase.LAPSED || (lifecycle.hasMethodEnded() && !lifecycle.hasCancelled());
    }
}
