package dev.curfew.outbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.problem.Problem;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import jakarta.ws.rs.ProcessingException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jspecify.annotations.Nullable;

/** One call that a REST client sends itself. It carries the budget, ends a margin before it, and is never sent late. */
final class RestClientCall implements StopToken.Listener {
    private static final Object KEY = new Object();

    private final StopToken token;
    private final Scope scope;
    private final RestClientRequestContext rest;
    private final Context context;
    private final long marginMs;

    /** What the application has put into the header itself, which a deadline may only shorten. */
    private final long ownMs;

    private @Nullable ScheduledFuture<?> timer;
    private @Nullable HttpClientRequest request;
    private @Nullable Link link;

    private volatile boolean shortened;

    private RestClientCall(StopToken token, RestClientRequestContext rest, Context context, long marginMs) {
        this.token = token;
        this.scope = token.scope();
        this.rest = rest;
        this.context = context;
        this.marginMs = marginMs;
        String own = rest.getRequestHeaders().getHeader(Headers.TIMEOUT);
        this.ownMs = own != null && own.strip().matches("\\d{1,18}") ? Long.parseLong(own.strip()) : Budget.NONE;
    }

    /**
     * Call it for every call, with the call's own context: that is a copy of the one that began it, which may be an earlier
     * call's. Throws if it is too late to send.
     */
    static void watch(@Nullable StopToken token, RestClientRequestContext rest, Context context, long marginMs) {
        context.removeLocal(KEY);
        Problem late = StopToken.reportFailure(token);
        if (late != null) {
            throw asTimeout(late);
        } else if (token != null) {
            new RestClientCall(token, rest, context, marginMs).start();
        }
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
        scope.enter(Stage.DOWNSTREAM);
        scope.lifecycle().beginWait();
        context.putLocal(KEY, this);
        token.listen(this);
        if (scope.hasDeadline()) {
            rest.getRequestHeaders().getHeaders().remove(Headers.TIMEOUT);
            timer = scope.after(MILLISECONDS.toNanos(attemptMs()), this::timeOut);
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
        long attemptMs = attemptMs();
        if (!Budget.isWorthOffering(attemptMs, marginMs) || StopToken.reasonToStop(token) != null) {
            timeOut();
        }
        synchronized (this) {
            if (rest.getResult().isDone()) {
                connected.exceptionHandler(unsent -> {}).reset();
                return;
            }
            request = connected;
            link = Link.of(connected);
        }
        Link.onRedirect(rest.getHttpClient(), connected, this::send);
        long sentMs = Math.min(attemptMs, ownMs);
        if (sentMs != Budget.NONE) {
            connected.putHeader(Headers.TIMEOUT_NAME, Long.toString(sentMs));
        }
        Object readMs = rest.getConfiguration().getProperty(QuarkusRestClientProperties.READ_TIMEOUT);
        shortened |= attemptMs < ownMs && !(readMs instanceof Long read && read > 0 && read < attemptMs);
    }

    /** The callee has run out of the time that it was sent. If our budget had set that, it is our own deadline. */
    void calleeTimedOut(FailureLog log) {
        if (shortened && StopToken.unlessReleased(token) == null) {
            log.logCutAfterAnswer(scope, "a call");
        } else if (shortened) {
            throw asTimeout(token.reportTimeout(Stage.DOWNSTREAM));
        }
    }

    private void timeOut() {
        if (StopToken.unlessReleased(token) != null && !hasResult()) {
            stop(token.reportTimeout(Stage.DOWNSTREAM));
        }
    }

    @Override
    public void stop(Problem reason) {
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
        if (link != null && request != null) {
            link.abort(request);
        }
    }

    /** An answer that is still streaming must stop with the scope too. */
    private synchronized void ended() {
        if (timer != null) {
            timer.cancel(false);
        }
        if (link == null || request == null || !link.isAnswering(request)) {
            token.forget(this);
        }
        scope.enter(Stage.HANDLER);
        scope.lifecycle().endWait();
    }

    private long attemptMs() {
        long leftMs = StopToken.millisLeft(token);
        return leftMs == Budget.NONE ? leftMs : leftMs - marginMs;
    }
}
