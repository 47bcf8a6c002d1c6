package dev.curfew.outbound;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jspecify.annotations.Nullable;

/** One call that a REST client sends itself. It carries the budget, ends a margin before it, and is never sent late. */
final class RestClientCall implements Scope.Listener {
    private static final Object KEY = new Object();

    private final Scope scope;
    private final CompletableFuture<?> result;
    private final long marginMs;
    private @Nullable ScheduledFuture<?> timer;
    private @Nullable HttpClientRequest request;
    private @Nullable Link link;

    private RestClientCall(Scope scope, CompletableFuture<?> result, long marginMs) {
        this.scope = scope;
        this.result = result;
        this.marginMs = marginMs;
    }

    /** Throws if it is too late to send. The context is the call's own. */
    static void watch(Scope scope, RestClientRequestContext rest, Context context, long marginMs) {
        var call = new RestClientCall(scope, rest.getResult(), marginMs);
        long attemptMs = call.attemptMs();
        if (!Budget.isWorthOffering(attemptMs, marginMs) || !scope.listen(call)) {
            throw requireNonNullElse(scope.reasonToStop(), call.timeout());
        }
        scope.expectUnwinding();
        scope.enter(Stage.DOWNSTREAM);
        context.putLocal(KEY, call);
        if (scope.hasDeadline()) {
            rest.getRequestHeaders().getHeaders().remove(Headers.TIMEOUT);
            call.timer = scope.after(MILLISECONDS.toNanos(attemptMs), () -> call.stop(call.timeout()));
        }
        call.result.whenComplete((answer, failure) -> call.ended());
    }

    /** Called for every request of the client once it has its connection, so the header is fresh. */
    static void connected(HttpClientRequest request) {
        Context context = Vertx.currentContext();
        if (VertxContext.isOnDuplicatedContext() && context.getLocal(KEY) instanceof RestClientCall call) {
            call.send(request);
        }
    }

    private synchronized void send(HttpClientRequest connected) {
        long attemptMs = attemptMs();
        if (scope.isBinding() && !Budget.isWorthOffering(attemptMs, marginMs)) {
            result.completeExceptionally(timeout());
        }
        if (result.isDone()) {
            connected.exceptionHandler(unsent -> {}).reset();
            return;
        }
        request = connected;
        link = Link.of(connected);
        if (scope.isBinding() && scope.hasDeadline()) {
            connected.putHeader(Headers.TIMEOUT_NAME, Long.toString(attemptMs));
        }
    }

    @Override
    public void stop(Problem reason) {
        if (scope.isBinding()) {
            result.completeExceptionally(reason);
            synchronized (this) {
                if (link != null && request != null) {
                    link.abort(request);
                }
            }
        }
    }

    /** An answer that is still streaming must stop with the scope too. */
    private synchronized void ended() {
        if (timer != null) {
            timer.cancel(false);
        }
        if (link == null || request == null || !link.isAnswering(request)) {
            scope.forget(this);
        }
        scope.enter(Stage.HANDLER);
    }

    private long attemptMs() {
        return scope.millisLeft() - marginMs;
    }

    private Problem timeout() {
        return scope.budget().exceeded(Stage.DOWNSTREAM);
    }
}
