package dev.curfew.grpc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.outbound.ResetLimit;
import dev.curfew.problem.Problem;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call, with what is left of the budget less the margin. We write the header and keep the time ourselves,
 * since Quarkus's Vert.x client does neither. A stub's own deadline that comes first is left to the client.
 */
final class OutgoingCall<Q, A> extends ForwardingClientCall<Q, A> implements StopToken.Listener {
    private final StopToken token;
    private final Scope scope;
    private final long leftMs;
    private final ClientCall<Q, A> call;
    private final ResetLimit resets;
    private final FailureLog log;

    /** A blocking stub wakes up only for what is handed to this. */
    private final @Nullable Executor callbacks;

    /** Whether the time that the callee is given is ours, and not the stub's. */
    private final boolean shortened;

    /** The stub's own deadline, if ours has taken its place. */
    private final @Nullable Deadline replaced;

    /** For the application, and on the wire. */
    private final AtomicBoolean closed = new AtomicBoolean();

    private volatile boolean ended;
    private volatile ClientCall.@Nullable Listener<A> listener;
    private volatile @Nullable ScheduledFuture<?> timer;
    private volatile boolean abandoned;

    OutgoingCall(
            StopToken token,
            long leftMs,
            CallOptions options,
            Function<CallOptions, ClientCall<Q, A>> calls,
            ResetLimit resets,
            FailureLog log) {
        this.token = token;
        this.scope = token.scope();
        this.resets = resets;
        this.log = log;
        this.leftMs = leftMs;
        Deadline own = options.getDeadline();
        boolean oursIsFirst = own == null || leftMs < own.timeRemaining(MILLISECONDS);
        shortened = leftMs != Budget.NONE && (own == null || oursIsFirst || own.isExpired());
        replaced = oursIsFirst ? own : null;
        Executor given = options.getExecutor();
        callbacks = given;
        CallOptions changed = oursIsFirst ? options.withDeadline(null) : options;
        call = calls.apply(
                given == null
                        ? changed
                        : changed.withExecutor(event -> (abandoned ? (Executor) Runnable::run : given).execute(event)));
    }

    static Status asStatus(Problem reason) {
        return Status.DEADLINE_EXCEEDED.withDescription(reason.summary()).withCause(reason);
    }

    @Override
    protected ClientCall<Q, A> delegate() {
        return call;
    }

    @Override
    public void start(ClientCall.Listener<A> own, Metadata headers) {
        listener = own;
        if (leftMs != Budget.NONE) {
            headers.discardAll(GrpcTimeout.KEY);
            headers.put(GrpcTimeout.KEY, GrpcTimeout.of(leftMs));
        }
        scope.enter(Stage.DOWNSTREAM);
        scope.lifecycle().beginWait();
        try {
            call.start(new Events(own), headers);
        } catch (RuntimeException e) {
            scope.lifecycle().endWait();
            throw e;
        }
        token.listen(this);
        if (leftMs != Budget.NONE && !closed.get()) {
            timer = scope.after(MILLISECONDS.toNanos(leftMs), () -> {
                if (StopToken.unlessReleased(token) != null && !closed.get()) {
                    stop(token.reportTimeout(Stage.DOWNSTREAM));
                }
            });
        }
    }

    @Override
    public void stop(Problem reason) {
        if (!closed.get() && !abandoned) {
            StopToken.reportFailure(token);
            abandon(asStatus(reason));
        }
    }

    @Override
    public void release() {
        if (replaced != null && !closed.get()) {
            timer = scope.after(replaced.timeRemaining(NANOSECONDS), () -> abandon(Status.DEADLINE_EXCEEDED));
        }
    }

    private void abandon(Status status) {
        abandoned = true;
        (callbacks == null ? (Executor) Runnable::run : callbacks).execute(() -> close(status, new Metadata()));
        call.request(Integer.MAX_VALUE); // So that it can end by itself, if its reset has to wait.
        resets.reset(
                scope::after, () -> ended, () -> call.cancel(status.getCode().name(), null));
    }

    private void close(Status status, Metadata trailers) {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        token.forget(this);
        scope.enter(Stage.HANDLER);
        if (timer != null) {
            timer.cancel(false);
        }
        try {
            requireNonNull(listener).onClose(status, trailers);
        } finally {
            scope.lifecycle().endWait();
        }
    }

    /** A callee that has run out of the time that our budget gave it has met our own deadline. */
    private Status explain(Status status) {
        String why = String.valueOf(status.getDescription());
        if (status.getCode() != Status.Code.DEADLINE_EXCEEDED
                || !shortened
                || why.endsWith(IncomingCall.AT_OWN_LIMIT)
                || why.contains("CallOptions")) {
            return status;
        } else if (StopToken.unlessReleased(token) == null) {
            log.logCutAfterAnswer(scope, "a call");
            return status;
        }
        return asStatus(token.reportTimeout(Stage.DOWNSTREAM));
    }

    /** Passes nothing on once we have ended the call for the application. */
    private final class Events extends ClientCall.Listener<A> {
        private final ClientCall.Listener<A> own;

        Events(ClientCall.Listener<A> own) {
            this.own = own;
        }

        @Override
        public void onHeaders(Metadata headers) {
            if (!abandoned) {
                own.onHeaders(headers);
            }
        }

        @Override
        public void onMessage(A message) {
            if (!abandoned) {
                own.onMessage(message);
            }
        }

        @Override
        public void onReady() {
            if (!abandoned) {
                own.onReady();
            }
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            ended = true;
            if (!abandoned) {
                close(explain(status), trailers);
            }
        }
    }
}
