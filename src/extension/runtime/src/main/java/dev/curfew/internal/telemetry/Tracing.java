package dev.curfew.internal.telemetry;

import io.vertx.core.MultiMap;
import org.jspecify.annotations.Nullable;

/** Hands out spans that record nothing. Times are those of {@link System#nanoTime}. */
public class Tracing {
    public static final String BUDGET = "curfew.budget_ms";

    /** A span of the application's trace. */
    public interface Span {
        Span NONE = new Span() {};

        /** Begins the span of a query or a call. */
        default Span child(String name, long startNanos) {
            return this;
        }

        default Span with(String attribute, String value) {
            return this;
        }

        default Span with(String attribute, long value) {
            return this;
        }

        /** Makes this the parent of whatever the current Vert.x context traces from now on. */
        default void makeCurrent() {}

        /** The failure, if any, is a problem's code or the like, and never a message. */
        default void end(@Nullable String failure) {}

        default void passOn(MultiMap headers) {}

        default @Nullable String traceId() {
            return null;
        }
    }

    public Span current() {
        return Span.NONE;
    }

    public Span newTrace(String name, long startNanos) {
        return Span.NONE;
    }
}
