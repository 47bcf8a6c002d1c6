package dev.curfew.testing;

import java.util.concurrent.Callable;

/** Turns checked exceptions into unchecked ones, since a test can only fail on them. */
public final class Unchecked {
    private Unchecked() {}

    public interface Action {
        void run() throws Exception;
    }

    public static <T> T get(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }
}
