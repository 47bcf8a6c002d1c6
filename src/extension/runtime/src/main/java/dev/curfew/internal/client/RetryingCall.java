package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.client.CircuitBreaker.Health;
import dev.curfew.internal.client.RetryPolicy.GiveUp;
import dev.curfew.internal.client.RetryPolicy.Retry;
import dev.curfew.internal.client.RetryPolicy.Verdict;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.Hop;
import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.outbound.Reply;
import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One call from its first attempt to its last. All of it runs on the scope's event loop. */
final class RetryingCall extends StoppableTask<Reply> {

    /** One attempt, as the call sees it. The client ends it exactly once, unless it is aborted. */
    final class AttemptState {
        final long timeMs;

        /** Counted from 1, in the order in which they began. */
        final int number = attempts;

        /** Whether an earlier attempt may have reached the downstream. */
        final boolean repeat = reached || !running.isEmpty();

        private final long begunNanos = System.nanoTime();
        private final long unhurriedMs;
        private final CircuitBreaker.@Nullable Period admitted;
        private Runnable abort = () -> {};

        private AttemptState(long timeMs, CircuitBreaker.@Nullable Period admitted) {
            this.timeMs = timeMs;
            this.admitted = admitted;
            long limitMs = scope.operation().limitMs();
            long hurryMs = !scope.budget().setByCaller()
                    ? 0
                    : Math.min(limitMs - scope.budget().millis(), Integer.MAX_VALUE);
            this.unhurriedMs = policy.attemptTime(left(hurryMs));
        }

        boolean isWanted() {
            return reasonToStop() == null;
        }

        void succeeded(Reply result) {
            if (end(Health.SUCCESS, false)) {
                stopAll();
                succeed(result);
            }
        }

        /** Returns whether the failure counts against the downstream. */
        boolean failed(Failure failure, @Nullable Reply reply, @Nullable Throwable cause, boolean countedAlready) {
            // Our budget has not caused a stock client's own timeout, nor a 504 that the callee has reached by itself.
            boolean ownFault = transport.isStock()
                    && (reply == null
                            ? policy.isWorthSending(policy.time().of(left(0)))
                            : !settings.propagates()
                                    || RestClientCall.isAtOwnLimit(reply.body().toString()));
            long judgedMs = ownFault ? policy.attemptTimeout() : timeMs;
            Health health = countedAlready ? Health.NEUTRAL : policy.health(failure, judgedMs, unhurriedMs);
            if (end(health, failure.timedOut())) {
                lastReply = reply;
                lastCause = cause != null ? cause : new TimeoutException(failure.cause());
                if (reply != null && reply.status() == 504) {
                    scope.noteCallees(Hop.of(peer.name, reply.body().toString()));
                } else if (failure.timedOut()) {
                    scope.noteCallees(List.of(Hop.silent(peer.name))); // A parallel call may have begun since.
                }
                reached |= failure.kind() != Failure.Kind.NOT_SENT;
                decide(failure, judgedMs, number);
            }
            return health == Health.FAILURE;
        }

        private boolean end(Health health, boolean timedOut) {
            boolean wasRunning = running.remove(this);
            if (wasRunning) {
                peer.count(health);
                if (admitted != null) {
                    peer.breaker.report(admitted, health, begunNanos, timedOut);
                }
            }
            return wasRunning;
        }
    }

    private final DownstreamState peer;
    private final CallSettings settings;
    private final RetryPolicy policy;
    private final Transport transport;
    private final HttpCall call;
    private final long startNanos = System.nanoTime();
    private final List<AttemptState> running = new ArrayList<>(2);
    private @Nullable ScheduledFuture<?> next;
    private int attempts;
    private boolean reached;
    private @Nullable Reply lastReply;
    private @Nullable Throwable lastCause;

    RetryingCall(DownstreamState peer, CallSettings settings, Transport transport, HttpCall call) {
        this.settings = settings;
        this.policy = settings.policy();
        this.peer = peer;
        this.transport = transport;
        this.call = call;
    }

    @Override
    protected void start() {
        Checkpoints.reach(scope, Point.CALL);
        enter(Stage.DOWNSTREAM);
        scope.noteCallees(List.of(Hop.silent(peer.name)));
        attempt(GiveUp.OUT_OF_TIME);
    }

    @Override
    protected void abort() {
        stopAll();
    }

    private void stopAll() {
        cancelNext();
        for (AttemptState state : List.copyOf(running)) {
            state.end(Health.NEUTRAL, false);
            state.abort.run();
        }
    }

    private void attempt(GiveUp ifTooLate) {
        long timeMs = policy.attemptTime(left(0));
        if (!policy.isWorthSending(timeMs)) {
            giveUp(ifTooLate, RetryAfter.NONE);
        } else if (!begin(timeMs)) {
            giveUp(GiveUp.UNAVAILABLE, RetryAfter.NONE);
        }
    }

    private boolean begin(long timeMs) {
        CircuitBreaker.Period admitted = settings.guarded() ? peer.breaker.admit() : null;
        if (admitted == null && settings.guarded()) {
            return false;
        }
        if (++attempts == 1) {
            peer.retries.countCall();
        }
        var state = new AttemptState(timeMs, admitted);
        running.add(state);
        if (settings.hedgeAfter() != null) {
            next = after(settings.hedgeAfter().toNanos(), this::hedge);
        }
        var attempt = new Attempt(scope, peer, settings, transport, call, state);
        state.abort = attempt::abort;
        attempt.connect();
        return true;
    }

    private void hedge() {
        long timeMs = policy.attemptTime(left(0));
        if (call.isRepeatable()
                && attempts < policy.maxAttempts()
                && policy.isWorthSending(timeMs)
                && peer.breaker.level() == 0
                && peer.retries.spend()) {
            begin(timeMs);
        }
    }

    private void decide(Failure failure, long timeMs, int number) {
        double random = ThreadLocalRandom.current().nextDouble();
        Verdict wanted = policy.after(failure, call.isRepeatable(), attempts, timeMs, left(0), random);
        GiveUp otherwise = policy.withoutRetry(failure, timeMs);
        boolean alone = running.isEmpty();
        Verdict verdict = wanted instanceof Retry
                        && (!alone
                                || transport.isRetriedAlready()
                                || peer.breaker.level() == 2
                                || !peer.retries.spend())
                ? otherwise
                : wanted;
        if (failure.kind() != Failure.Kind.REJECTED || !transport.isStock()) {
            String then = !alone
                    ? "another is running"
                    : verdict instanceof Retry retry ? "wait " + retry.waitMs() + " ms" : "no retry";
            peer.log.log(
                    Logger.Level.WARN,
                    scope,
                    "attempt-failed",
                    () -> "attempt " + number + " to " + peer.name + " failed: " + failure.cause() + "; " + then,
                    null);
        }
        if (alone) {
            cancelNext();
            if (verdict instanceof Retry retry) {
                next = after(MILLISECONDS.toNanos(retry.waitMs()), () -> attempt(otherwise));
            } else {
                giveUp((GiveUp) verdict, failure.retryAfterMs());
            }
        }
    }

    private void cancelNext() {
        if (next != null) {
            next.cancel(false);
        }
    }

    private void giveUp(GiveUp how, long retryAfterMs) {
        if (transport.isStock() && lastReply != null && how != GiveUp.OUT_OF_TIME) {
            succeed(lastReply);
            return;
        } else if (!settings.guarded() && lastCause != null && how != GiveUp.OUT_OF_TIME) {
            fail(lastCause);
            return;
        }
        fail(
                switch (how) {
                    case OUT_OF_TIME -> outOfTime();
                    case UNAVAILABLE ->
                        DownstreamErrors.UNAVAILABLE.retryAfter(Math.max(1, (retryAfterMs + 999) / 1000));
                    case REJECTED -> DownstreamErrors.REJECTED;
                });
    }

    private Problem outOfTime() {
        CallDeadline deadline = token == null ? null : new CallDeadline(token, policy.time(), peer.log);
        boolean byBudget = deadline != null && (call.mostMs() == Budget.NONE || deadline.millisLeft() <= ownTimeLeft());
        Problem ours = deadline != null && byBudget ? deadline.exceededAtCallee() : null;
        return ours != null
                ? ours
                : (scope.hasDeadline() ? scope.budget() : new Budget(call.mostMs(), false)).exceeded(Stage.DOWNSTREAM);
    }

    private long ownTimeLeft() {
        return call.mostMs() - (System.nanoTime() - startNanos) / 1_000_000;
    }

    /** The budget that is left. A call's own time is all for its attempts, so the margin comes on top of it. */
    private long left(long extraMs) {
        long budget = Math.min(millisLeft(), Integer.MAX_VALUE) + extraMs;
        long own = ownTimeLeft();
        return own < budget ? Math.min(budget, own + policy.time().marginMs()) : budget;
    }
}
