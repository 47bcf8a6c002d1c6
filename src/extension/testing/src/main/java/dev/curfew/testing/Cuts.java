package dev.curfew.testing;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** Proves, in a {@code @QuarkusTest}, that a write is safe to retry wherever its deadline ends. One may run at a time. */
public final class Cuts {
    private Cuts() {}

    /**
     * Sends the request once, to find each of its statements, calls and commits, and its answer. Then, for each of those, it
     * takes a new key, ends the request's budget just there, waits for its clean-up, retries it and checks the invariant.
     *
     * @param request sends the request with the given key, and returns the answer's status
     * @param invariant gets that key after the retry, and throws if the work was not done exactly once
     * @throws AssertionError naming the first point at which the invariant failed, or the retry got another status than usual
     */
    public static void everywhere(ToIntFunction<String> request, Consumer<String> invariant) {
        var whole = new Try(request, -1);
        int usual = whole.send();
        if (whole.points.isEmpty() || usual >= 500) {
            throw new AssertionError("Without a cut, the request got " + usual
                    + (whole.points.isEmpty() ? " and reached no endpoint." : "."));
        }
        invariant.accept(whole.key);
        // The number of points can differ, as when the first request has filled a cache.
        for (int at = 0; ; at++) {
            var cut = new Try(request, at);
            cut.send();
            try {
                int retried = request.applyAsInt(cut.key);
                if (retried != usual) {
                    throw new AssertionError("The retry got " + retried + ", and not " + usual + ".");
                }
                invariant.accept(cut.key);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError(cut.describe() + ": " + failure.getMessage(), failure);
            }
            if (cut.points.size() <= at || cut.points.get(at) == Point.ANSWER) {
                return;
            }
        }
    }

    /** Follows the first request to arrive. Any other is a call of its own, or no part of the test. */
    private static final class Try {
        final String key = UUID.randomUUID().toString();
        final List<Point> points = new CopyOnWriteArrayList<>();

        private final ToIntFunction<String> request;
        private final int cutAt;
        private final AtomicReference<AbstractScope> followed = new AtomicReference<>();
        private final AtomicInteger reached = new AtomicInteger();

        Try(ToIntFunction<String> request, int cutAt) {
            this.request = request;
            this.cutAt = cutAt;
        }

        int send() {
            Checkpoints.watch(this::reach);
            try {
                int status = request.applyAsInt(key);
                Patience.eventually()
                        .alias("the end of the request")
                        .until(() -> followed.get() == null || Checkpoints.isOver(followed.get()));
                return status;
            } finally {
                Checkpoints.watch(null);
            }
        }

        private void reach(AbstractScope scope, Point point) {
            if (point == Point.ARRIVAL) {
                followed.compareAndSet(null, scope);
            } else if (scope.equals(followed.get())) {
                points.add(point);
                if (reached.getAndIncrement() == cutAt) {
                    Checkpoints.expire(scope);
                }
            }
        }

        String describe() {
            if (points.size() <= cutAt) {
                return "Repeated after its answer";
            }
            List<String> passed = points.subList(0, cutAt + 1).stream()
                    .map(point -> point.name().toLowerCase(Locale.ROOT))
                    .toList();
            String last = passed.get(cutAt);
            return "Cut before " + last + " " + Collections.frequency(passed, last) + ", after "
                    + passed.subList(0, cutAt);
        }
    }
}
