package dev.curfew.internal.grpc;

import static java.util.Objects.requireNonNullElseGet;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.telemetry.OperationMeters;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One gRPC call's scope. Any method may write, so a caller can stop it only if its operation has a limit. */
final class GrpcScope<Q, A> extends AbstractScope {
    /** Tells a caller with Curfew that more of its time would not have helped. */
    static final String AT_OWN_LIMIT = ", at the method's own limit";

    private final ServerCall<Q, A> call;
    private final OperationMeters meters;
    private final long offerMs;
    private final @Nullable Criticality asked;
    private final Tracing tracing;
    private final FailureLog log;
    private final AtomicBoolean entered = new AtomicBoolean();

    /** Guarded by this object's lock, as the call itself is not safe for two threads. */
    private boolean ended;

    GrpcScope(
            ServerCall<Q, A> call,
            Operation operation,
            OperationMeters meters,
            long offerMs,
            Metadata headers,
            Tracing tracing,
            FailureLog log) {
        super(
                Vertx.currentContext(),
                operation,
                Budget.of(operation.hasLimit() ? offerMs : Budget.NONE, operation.limitMs()),
                Headers.requestId(headers.get(GrpcTimeout.REQUEST_ID)));
        this.asked = Headers.criticality(headers.getAll(GrpcTimeout.CRITICALITY));
        this.call = call;
        this.meters = meters;
        this.offerMs = offerMs;
        this.tracing = tracing;
        this.log = log;
        open(Stage.HANDLER);
        if (operation.mode() == Mode.OBSERVE && (offerMs == 0 || operation.enforcedLimitMs() != Budget.NONE)) {
            observe(meters, Math.min(offerMs, operation.enforcedLimitMs()));
        }
    }

    /** If so, it has been answered. */
    boolean isSpent() {
        boolean spent = offerMs == 0 && operation().isEnforced();
        if (spent) {
            expired(new Budget(0, true).exceeded(Stage.ARRIVAL));
        }
        return spent;
    }

    /** The call as the service sees it. Once it has been answered in the service's place, the service is ignored. */
    ServerCall<Q, A> guarded() {
        return new SimpleForwardingServerCall<>(call) {
            @Override
            public void sendHeaders(Metadata headers) {
                unlessEnded(() -> call.sendHeaders(headers));
            }

            @Override
            public void sendMessage(A message) {
                unlessEnded(() -> call.sendMessage(message));
            }

            @Override
            public void close(Status status, Metadata trailers) {
                Problem ours =
                        status.isOk() ? null : explain(requireNonNullElseGet(status.getCause(), status::asException));
                if (ours != null) {
                    expired(ours);
                } else if (end(status.isOk() ? 200 : 500, null, () -> call.close(status, trailers))) {
                    finish();
                }
            }
        };
    }

    @Override
    protected void expired(Problem reason) {
        Status status = (reason.status() == 504 ? Status.DEADLINE_EXCEEDED : Status.UNAVAILABLE)
                .withDescription(reason.summary() + (Stops.isAtOwnLimit(reason) ? AT_OWN_LIMIT : ""));
        if (end(reason.status(), reason, () -> call.close(status, new Metadata()))) {
            log.logEnd(Logger.Level.WARN, this, Integer.toString(reason.status()), reason, reason::summary, null);
        }
        stopWork(reason);
    }

    void callerGone() {
        endObservation(true);
        if (isStoppable() && end(499, null, () -> {})) {
            stopWork(Stops.CALLER_GONE);
        }
    }

    /** False if a method has been entered already. */
    boolean enterMethod() {
        return entered.compareAndSet(false, true);
    }

    private void stopWork(Problem reason) {
        stop(reason);
        if (!entered.get()) {
            lifecycle().methodEnded();
        }
    }

    private synchronized void unlessEnded(Runnable action) {
        if (!ended) {
            action.run();
        }
    }

    private synchronized boolean end(int status, @Nullable Problem problem, Runnable answer) {
        if (ended) {
            return false;
        }
        ended = true;
        if (operation().mode() != Mode.OFF) {
            meters.recordRequest(status, false, problem, System.nanoTime() - startNanos());
        }
        endObservation(false);
        noteWork();
        if (hasDeadline()) {
            meters.recordBudget(budget().millis());
        }
        answer.run();
        return true;
    }

    @Override
    protected @Nullable Criticality askedCriticality() {
        return asked;
    }

    @Override
    public Tracing.Span span() {
        return tracing.current();
    }
}
