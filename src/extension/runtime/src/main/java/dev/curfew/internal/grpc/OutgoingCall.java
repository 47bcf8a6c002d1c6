package dev.curfew.internal.grpc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.internal.client.CallDeadline;
import dev.curfew.internal.client.ResetLimit;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Hop;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.problem.Problem;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call, with what is left of the budget less the margin. We write the header and keep the time ourselves,
 * since Quarkus's Vert.x client does neither. A stub's own deadline that comes first is left to the client.
 */
final class OutgoingCall<Q, A> extends ForwardingClientCall<Q, A> implements StopToken.Listener {
    private static final Pattern STAGE = Pattern.compile(" in stage (\\w+)");

    private final String callee;
    private final CallDeadline deadline;
    private final StopToken token;
    private final AbstractScope scope;
    private final long leftMs;
    private final ClientCall<Q, A> call;
    private final ResetLimit resets;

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
    private volatile @Nullable ScheduledFuture<?> ownTimer;
    private volatile boolean abandoned;

    OutgoingCall(
            CallDeadline deadline,
            String callee,
            CallOptions options,
            Function<CallOptions, ClientCall<Q, A>> calls,
            ResetLimit resets) {
        this.deadline = deadline;
        this.callee = callee;
        this.token = deadline.token();
        this.scope = token.scope();
        this.resets = resets;
        this.leftMs = deadline.millisLeft();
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
        String criticality = scope.criticalityToPassOn();
        if (criticality != null && !headers.containsKey(GrpcTimeout.CRITICALITY)) {
            headers.put(GrpcTimeout.CRITICALITY, criticality);
        }
        scope.markBegun(); // Any method may write.
        deadline.begin(callee);
        try {
            call.start(new Events(own), headers);
        } catch (RuntimeException e) {
            deadline.end();
            throw e;
        }
        token.listen(this);
        if (!closed.get()) {
            deadline.whenDue(() -> {
                if (!closed.get()) {
                    onStop(deadline.exceeded());
                }
            });
        }
    }

    @Override
    public void onStop(Problem reason) {
        if (!closed.get() && !abandoned) {
            StopToken.reportFailure(token);
            abandon(asStatus(reason));
        }
    }

    @Override
    public void onLifted() {
        if (replaced != null && !closed.get()) {
            ownTimer = scope.after(replaced.timeRemaining(NANOSECONDS), () -> abandon(Status.DEADLINE_EXCEEDED));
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

        if (ownTimer != null) {
            ownTimer.cancel(false);
        }
        try {
            requireNonNull(listener).onClose(status, trailers);
        } finally {
            deadline.end();
        }
    }

    /** A callee that has run out of the time that our budget gave it has met our own deadline. */
    private Status explain(Status status) {
        String why = String.valueOf(status.getDescription());
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            STAGE.matcher(why)
                    .results()
                    .findFirst()
                    .ifPresent(stage -> scope.noteCallees(List.of(Hop.endedIn(callee, stage.group(1)))));
        }
        if (status.getCode() != Status.Code.DEADLINE_EXCEEDED
                || !shortened
                || why.endsWith(GrpcScope.AT_OWN_LIMIT)
                || why.contains("CallOptions")) {
            return status;
        }
        Problem ours = deadline.exceededAtCallee();
        return ours == null ? status : asStatus(ours);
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
