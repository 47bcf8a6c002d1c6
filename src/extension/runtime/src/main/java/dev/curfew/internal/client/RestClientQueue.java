package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.overload.Allocator;
import dev.curfew.internal.overload.Permit;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import jakarta.ws.rs.ProcessingException;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Stands before one REST client's HTTP/1 connections, whose own queue serves in order. It learns their number from the
 * client's first call, and covers that call's host.
 */
public final class RestClientQueue implements ClientRequestFilter {
    /** @param connections null if calls share a connection, or each may go to another server */
    private record Pool(String host, @Nullable Allocator<Object> connections) {}

    private final String name;
    private final CallTime callTime;
    private final FailureLog log;
    private final Meters meters;
    private final TransactionPause pause = new TransactionPause();
    private volatile @Nullable Pool pool;

    RestClientQueue(String name, CallTime callTime, FailureLog log, Meters meters) {
        this.name = name;
        this.callTime = callTime;
        this.log = log;
        this.meters = meters;
    }

    @Override
    public void filter(ClientRequestContext request) {
        var quarkus = (ResteasyReactiveClientRequestContext) request;
        AbstractScope scope = AbstractScope.of(quarkus.getContext());
        StopToken token = scope == null ? null : scope.token();
        if (token == null || StopToken.reasonToStop(token) != null) {
            return;
        }
        RestClientRequestContext call = quarkus.unwrap(RestClientRequestContext.class);
        Pool known = pool;
        if (known == null) {
            call.getResult().whenComplete((answer, failure) -> learnFrom(call));
        } else if (known.connections() != null
                && known.host().equals(call.getUri().getRawAuthority())) {
            new Waiter(known.connections(), new CallDeadline(token, callTime, log), call).start(quarkus.getContext());
        }
    }

    private synchronized void learnFrom(RestClientRequestContext call) {
        HttpClientOptions options = call.getHttpClientOptions();
        if (pool == null && options != null) {
            boolean counted = options.getProtocolVersion() != HttpVersion.HTTP_2
                    && !options.isUseAlpn()
                    && call.getUri().getScheme().matches("(?i)https?");
            pool = new Pool(
                    String.valueOf(call.getUri().getRawAuthority()),
                    counted
                            ? Allocator.ofPermits(
                                    Allocator.Resource.CLIENT, name, options.getMaxPoolSize(), meters, System::nanoTime)
                            : null);
        }
    }

    /** Holds its permit until the call has its answer. */
    private final class Waiter extends Permit {
        private final CallDeadline deadline;
        private final RestClientRequestContext call;

        private final AtomicBoolean waiting = new AtomicBoolean();

        /** The callee's work must end two margins early: ours, and its own. */
        Waiter(Allocator<Object> connections, CallDeadline deadline, RestClientRequestContext call) {
            super(
                    connections,
                    deadline.token().scope(),
                    deadline.token(),
                    MILLISECONDS.toNanos(2 * callTime.marginMs()));

            this.deadline = deadline;
            this.call = call;
        }

        void start(Context context) {
            boolean atOnce = ask();
            call.getResult()
                    .whenComplete((answer, failure) -> release(failure != null && Stops.causeOf(failure) != null));
            if (atOnce) {
                return;
            }
            waiting.set(true);
            deadline.begin(name);
            deadline.whenDue(() -> {
                if (!granted.isDone()) {
                    refuse(deadline.exceeded());
                }
            });
            call.suspend();
            // The client keeps this executor for its later steps.
            call.resume((Executor) step -> {
                Runnable withContexts = pause.during(() -> Infrastructure.decorate(step));
                granted.whenComplete((permit, refusal) -> context.runOnContext(now -> goOn(withContexts, refusal)));
            });
        }

        private void goOn(Runnable step, @Nullable Throwable refusal) {
            if (!waiting.compareAndSet(true, false)) {
                step.run();
                return;
            }
            Problem late = StopToken.reportFailure(deadline.token());
            Throwable reason = late != null ? late : refusal;
            if (reason instanceof Problem problem) {
                call.handleException(
                        Stops.isStop(problem)
                                ? RestClientCall.asTimeout(problem)
                                : new ProcessingException(problem.summary(), problem));
            } else if (call.isUserCanceled()) {
                call.handleException(new CancellationException());
            }
            step.run();
            deadline.end();
        }
    }
}
