package dev.curfew.internal.client;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Hop;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import jakarta.ws.rs.ProcessingException;
import java.util.concurrent.TimeoutException;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jspecify.annotations.Nullable;

/** One call that a REST client sends itself. It carries the budget, ends a margin before it, and is never sent late. */
final class RestClientCall implements StopToken.Listener {
    private static final Object KEY = new Object();

    private final String callee;
    private final boolean propagates;
    private final CallDeadline deadline;
    private final StopToken token;
    private final AbstractScope scope;
    private final RestClientRequestContext rest;
    private final Context context;

    private final long ownMs;

    private @Nullable HttpClientRequest request;
    private @Nullable ClientConnection connection;

    private volatile boolean shortened;

    private RestClientCall(
            CallDeadline deadline, String callee, boolean propagates, RestClientRequestContext rest, Context context) {
        this.deadline = deadline;
        this.callee = callee;
        this.propagates = propagates;
        this.token = deadline.token();
        this.scope = token.scope();
        this.rest = rest;
        this.context = context;

        this.ownMs = ownTimeout(rest.getRequestHeaders().getHeader(Headers.TIMEOUT));
    }

    /** Call it for every call. A call's context is a copy of the one that began it, which may be an earlier call's. */
    static void forget(Context context) {
        context.removeLocal(KEY);
    }

    /** Takes the call's own context. Throws if it is too late to send. */
    static void watch(
            CallDeadline deadline, String callee, boolean propagates, RestClientRequestContext rest, Context context) {
        Problem late = StopToken.reportFailure(deadline.token());
        if (late != null) {
            throw asTimeout(late);
        }
        new RestClientCall(deadline, callee, propagates, rest, context).start();
    }

    /** Null if the call whose context this is has no deadline. */
    static @Nullable RestClientCall of(Context context) {
        return context.getLocal(KEY);
    }

    /** As the client reports a timeout of its own, which is what the application's code expects. */
    static ProcessingException asTimeout(Problem reason) {
        return new ProcessingException(new TimeoutException(reason.summary()).initCause(reason));
    }

    private synchronized void start() {
        deadline.begin(callee);
        context.putLocal(KEY, this);
        token.listen(this);
        if (scope.hasDeadline()) {
            if (propagates) {
                rest.getRequestHeaders().getHeaders().remove(Headers.TIMEOUT);
            }
            deadline.whenDue(this::timeOut);
        }
        rest.getResult().whenComplete((answer, failure) -> ended());
    }

    /** Called for every request of the client once it has its connection, so the header is fresh. */
    static void connected(HttpClientRequest request) {
        RestClientCall call = VertxContext.isOnDuplicatedContext() ? of(Vertx.currentContext()) : null;
        if (call != null) {
            call.send(request);
        }
    }

    private void send(HttpClientRequest connected) {
        long attemptMs = deadline.millisLeft();
        if (deadline.isTooLateToSend()) {
            timeOut();
        }
        synchronized (this) {
            if (rest.getResult().isDone()) {
                connected.exceptionHandler(unsent -> {}).reset();
                return;
            }
            request = connected;
            connection = ClientConnection.of(connected);
        }
        ClientConnection.onRedirect(rest.getHttpClient(), connected, this::send);
        if (!HttpCall.isRead(rest.getHttpMethod())) {
            scope.markBegun();
        }
        if (!propagates) {
            return;
        }
        long sentMs = Math.min(attemptMs, ownMs);
        if (sentMs != Budget.NONE) {
            connected.putHeader(Headers.TIMEOUT_NAME, Long.toString(sentMs));
        }
        Object readMs = rest.getConfiguration().getProperty(QuarkusRestClientProperties.READ_TIMEOUT);
        shortened |= attemptMs < ownMs && !(readMs instanceof Long read && read > 0 && read < attemptMs);
    }

    /**
     * The callee has answered 504. If our budget had set its time, that is our own deadline. If it says that it has
     * reached its own limit, more of our budget would not have helped, and it is a verdict on the callee.
     */
    void calleeTimedOut(String body) {
        scope.noteCallees(Hop.of(callee, body));
        Problem ours = shortened && !isAtOwnLimit(body) ? deadline.exceededAtCallee() : null;
        if (ours != null) {
            throw asTimeout(ours);
        }
    }

    static boolean isAtOwnLimit(String body) {
        return body.contains("\"limitedBy\":\"limit\"");
    }

    /** What the application has put into the header itself, which a deadline may only shorten. */
    static long ownTimeout(@Nullable String header) {
        return header != null && header.strip().matches("\\d{1,18}") ? Long.parseLong(header.strip()) : Budget.NONE;
    }

    private void timeOut() {
        if (!hasResult()) {
            onStop(deadline.exceeded());
        }
    }

    @Override
    public void onStop(Problem reason) {
        if (hasResult()) {
            scope.later(this::abort); // A stream that is being relayed is cancelled first, and so reports no error.
            return;
        }
        StopToken.reportFailure(token);
        rest.getResult().completeExceptionally(asTimeout(reason));
        abort();
    }

    /** Quarkus never completes a call that is cancelled before it has a connection, and nobody would see it fail. */
    private boolean hasResult() {
        if (rest.isUserCanceled()) {
            rest.getResult().cancel(false);
        }
        return rest.getResult().isDone();
    }

    private synchronized void abort() {
        if (connection != null && request != null) {
            connection.abort(request);
        }
    }

    /** An answer that is still streaming must stop with the scope too. */
    private synchronized void ended() {

        if (connection == null || request == null || !connection.isAnswering(request)) {
            token.forget(this);
        }
        deadline.end();
    }
}
