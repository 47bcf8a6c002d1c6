package dev.curfew.grpc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.inject.Singleton;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Gives each gRPC call what is left of the budget, less the margin, and cancels it with its scope. */
@Singleton
@GlobalInterceptor
public class OutgoingCalls implements ClientInterceptor {
    private final long marginMs;

    OutgoingCalls(DeadlineSettings settings) {
        this.marginMs = settings.safetyMargin().toMillis();
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        Scope scope = Scope.binding();
        if (scope == null) {
            return next.newCall(method, options);
        }
        long ownMs = options.getDeadline() == null
                ? Budget.NONE
                : options.getDeadline().timeRemaining(MILLISECONDS);
        long leftMs = !scope.hasDeadline() ? Budget.NONE : scope.millisLeft() - marginMs;
        if (!Budget.isWorthOffering(leftMs, marginMs) || scope.reasonToStop() != null) {
            throw requireNonNullElse(scope.reasonToStop(), scope.budget().exceeded(Stage.DOWNSTREAM));
        }
        return new Watched<>(
                next.newCall(method, leftMs < ownMs ? options.withDeadlineAfter(leftMs, MILLISECONDS) : options),
                scope,
                leftMs,
                ownMs);
    }

    /** Quarkus's Vert.x client neither sends a deadline nor keeps one, so both are done here as well. */
    private static final class Watched<Q, A> extends SimpleForwardingClientCall<Q, A> implements Scope.Listener {
        private final Scope scope;
        private final long leftMs;
        private final long ownMs;
        private final AtomicBoolean closed = new AtomicBoolean();
        private volatile @Nullable Problem stopped;
        private volatile ClientCall.@Nullable Listener<A> listener;
        private volatile @Nullable ScheduledFuture<?> timer;

        Watched(ClientCall<Q, A> call, Scope scope, long leftMs, long ownMs) {
            super(call);
            this.scope = scope;
            this.leftMs = leftMs;
            this.ownMs = ownMs;
        }

        @Override
        public void start(ClientCall.Listener<A> own, Metadata headers) {
            listener = new SimpleForwardingClientCallListener<>(own) {
                @Override
                public void onClose(Status status, Metadata trailers) {
                    if (closed.compareAndSet(false, true)) {
                        super.onClose(ended(status), trailers);
                    }
                }
            };
            if (leftMs != Budget.NONE) {
                headers.discardAll(GrpcTimeout.KEY);
                headers.put(GrpcTimeout.KEY, GrpcTimeout.of(Math.max(1, Math.min(leftMs, ownMs))));
                timer = scope.after(MILLISECONDS.toNanos(leftMs), () -> stop(timeout()));
            }
            scope.enter(Stage.DOWNSTREAM);
            scope.expectUnwinding();
            super.start(listener, headers);
            if (!scope.listen(this)) {
                scope.execute(() -> stop(Scope.OVER));
            }
        }

        @Override
        public void stop(Problem reason) {
            if (scope.isBinding() && !closed.get()) {
                stopped = reason;
                cancel(reason.code(), null);
                // A client that reports the cancel by itself must be left to, as a blocking caller waits for that.
                scope.after(20_000_000, () -> requireNonNull(listener).onClose(Status.CANCELLED, new Metadata()));
            }
        }

        private Status ended(Status status) {
            scope.forget(this);
            scope.enter(Stage.HANDLER);
            if (timer != null) {
                timer.cancel(false);
            }
            Problem ours = stopped != null
                    ? stopped
                    : status.getCode() == Status.Code.DEADLINE_EXCEEDED && leftMs < ownMs ? timeout() : null;
            return ours == null || status.isOk()
                    ? status
                    : Status.DEADLINE_EXCEEDED.withDescription(ours.summary()).withCause(ours);
        }

        private Problem timeout() {
            return scope.budget().exceeded(Stage.DOWNSTREAM);
        }
    }
}
