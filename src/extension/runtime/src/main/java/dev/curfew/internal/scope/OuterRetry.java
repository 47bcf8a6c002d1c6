package dev.curfew.internal.scope;

import java.util.function.Supplier;

/** Tells a client that a try of {@code @Retry} is running on this thread. Retries of its own would multiply with those. */
public final class OuterRetry {
    private static final ThreadLocal<Boolean> RUNNING = ThreadLocal.withInitial(() -> false);

    private OuterRetry() {}

    public static boolean isRunning() {
        return RUNNING.get();
    }

    public static <T> T during(Supplier<T> attempt) {
        boolean before = RUNNING.get();
        RUNNING.set(true);
        try {
            return attempt.get();
        } finally {
            RUNNING.set(before);
        }
    }
}
