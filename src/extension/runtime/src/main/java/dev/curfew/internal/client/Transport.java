package dev.curfew.internal.client;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.telemetry.Tracing;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import java.util.function.Consumer;

/** How attempts reach a downstream. */
interface Transport {
    /** Yields a request once it has a connection, with nothing written yet. It is called on an event loop. */
    Future<HttpClientRequest> connect(HttpCall call, long timeoutMs);

    /** Hands over each request that the client makes to follow a redirect of this one, before it is sent. */
    default void onRedirect(HttpClientRequest request, Consumer<HttpClientRequest> next) {}

    /** The span of an attempt, unless the client makes its own. */
    default Tracing.Span span(AbstractScope scope, HttpCall call) {
        return Tracing.Span.NONE;
    }

    /**
     * Whether it is a stock client's. Its code is given the last reply whatever the status, may read one of any size,
     * and may leave a call running after a normal answer.
     */
    default boolean isStock() {
        return false;
    }

    /** Whether the application repeats the call itself. */
    default boolean isRetriedAlready() {
        return false;
    }
}
