package dev.curfew;

import io.quarkus.runtime.ApplicationLifecycleManager;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import org.jspecify.annotations.Nullable;

/** Starts the shop, and says why if it cannot. */
@QuarkusMain
public final class Main {
    Main() {}

    public static void main(String... args) {

        Quarkus.run(null, Main::exit, args);
    }

    /** The log is written by another thread, which the exit does not wait for. */
    private static void exit(int code, @Nullable Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            System.err.println((cause.equals(failure) ? "Cannot start: " : "Caused by: ") + cause);
        }
        // In dev mode this one lets the process live, for the reload.
        ApplicationLifecycleManager.getDefaultExitCodeHandler().accept(code, failure);
    }
}
