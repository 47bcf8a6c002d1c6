package dev.curfew.outbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.deadline.Task;
import dev.curfew.outbound.Breaker.Health;
import dev.curfew.outbound.RetryPolicy.GiveUp;
import dev.curfew.outbound.RetryPolicy.Retry;
import dev.curfew.outbound.RetryPolicy.Verdict;
import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One call from its first attempt to its last. All of it runs on the scope's event loop. */
final class Delivery extends Task<Reply> {
    private static final Problem UNAVAILABLE =
            Problem.unavailable("downstream-unavailable", "A service that this one needs is not available.");

    /** One attempt, as the call sees it. The client ends it exactly once, unless it is aborted. */
    final class Turn {
        final long timeMs;

        /** Whether an earlier attempt may have reached the downstream. */
        final boolean repeat = reached || !running.isEmpty();

        private final long begunNanos = System.nanoTime();
        private final long unhurriedMs;
        private final Breaker.Period admitted;
        private Runnable abort = () -> {};

        private Turn(long timeMs, Breaker.Period admitted) {
            this.timeMs = timeMs;
            this.admitted = admitted;
            long limitMs = scope.operation().limitMs();
            long hurryMs = !scope.budget().setByCaller()
                    ? 0
                    : Math.min(limitMs - scope.budget().millis(), Integer.MAX_VALUE);
            this.unhurriedMs = peer.policy.attemptTime(left(hurryMs));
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
        boolean failed(Failure failure, @Nullable Reply reply, boolean countedAlready) {
            Health health = countedAlready ? Health.NEUTRAL : peer.policy.health(failure, timeMs, unhurriedMs);
            if (end(health, failure.timedOut())) {
                lastReply = reply;
                reached |= failure.kind() != Failure.Kind.NOT_SENT;
                decide(failure, timeMs);
            }
            return health == Health.FAILURE;
        }

        private boolean end(Health health, boolean timedOut) {
            boolean wasRunning = running.remove(this);
            if (wasRunning) {
                peer.report(admitted, health, begunNanos, timedOut);
            }
            return wasRunning;
        }
    }

    private final Peer peer;
    private final Transport transport;
    private final Call call;
    private final long startNanos = System.nanoTime();
    private final List<Turn> running = new ArrayList<>(2);
    private @Nullable ScheduledFuture<?> next;
    private int attempts;
    private boolean reached;
    private @Nullable Reply lastReply;

    Delivery(Peer peer, Transport transport, Call call) {
        this.peer = peer;
        this.transport = transport;
        this.call = call;
    }

    @Override
    protected void start() {
        enter(Stage.DOWNSTREAM);
        attempt(GiveUp.OUT_OF_TIME);
    }

    @Override
    protected void abort() {
        stopAll();
    }

    private void stopAll() {
        cancelNext();
        for (Turn turn : List.copyOf(running)) {
            turn.end(Health.NEUTRAL, false);
            turn.abort.run();
        }
    }

    private void attempt(GiveUp ifTooLate) {
        long timeMs = peer.policy.attemptTime(left(0));
        if (!peer.policy.isWorthSending(timeMs)) {
            giveUp(ifTooLate, RetryAfter.NONE);
        } else if (!begin(timeMs)) {
            giveUp(GiveUp.UNAVAILABLE, RetryAfter.NONE);
        }
    }

    private boolean begin(long timeMs) {
        Breaker.Period admitted = peer.breaker.admit();
        if (admitted == null) {
            return false;
        }
        if (++attempts == 1) {
            peer.retries.countCall();
        }
        var turn = new Turn(timeMs, admitted);
        running.add(turn);
        peer.settings.hedgeAfter().ifPresent(wait -> next = after(wait.toNanos(), this::hedge));
        var attempt = new Attempt(scope, peer, transport, call, turn);
        turn.abort = attempt::abort;
        attempt.connect();
        return true;
    }

    private void hedge() {
        long timeMs = peer.policy.attemptTime(left(0));
        if (call.isRepeatable()
                && attempts < peer.policy.maxAttempts()
                && peer.policy.isWorthSending(timeMs)
                && peer.breaker.level() == 0
                && peer.retries.spend()) {
            begin(timeMs);
        }
    }

    private void decide(Failure failure, long timeMs) {
        double random = ThreadLocalRandom.current().nextDouble();
        Verdict wanted = peer.policy.after(failure, call.isRepeatable(), attempts, timeMs, left(0), random);
        GiveUp otherwise = peer.policy.withoutRetry(failure, timeMs);
        boolean alone = running.isEmpty();
        Verdict verdict = wanted instanceof Retry && (!alone || peer.breaker.level() == 2 || !peer.retries.spend())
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
                    () -> "attempt " + attempts + " to " + peer.name + " failed: " + failure.cause() + "; " + then,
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
        }
        fail(
                switch (how) {
                    case OUT_OF_TIME -> outOfTime();
                    case UNAVAILABLE -> UNAVAILABLE.retryAfter(Math.max(1, (retryAfterMs + 999) / 1000));
                    case REJECTED -> Reply.REJECTED;
                });
    }

    private Problem outOfTime() {
        if (token != null && millisLeft() - peer.policy.margin() <= ownTimeLeft()) {
            return token.reportTimeout(Stage.DOWNSTREAM);
        }
        if (token != null && StopToken.unlessReleased(token) == null && call.mostMs == Budget.NONE) {
            peer.log.logCutAfterAnswer(scope, "a call");
        }
        return (scope.hasDeadline() ? scope.budget() : new Budget(call.mostMs, false)).exceeded(Stage.DOWNSTREAM);
    }

    private long ownTimeLeft() {
        return call.mostMs - (System.nanoTime() - startNanos) / 1_000_000;
    }

    /** The budget that is left. A call's own time is all for its attempts, so the margin comes on top of it. */
    private long left(long extraMs) {
        long budget = Math.min(millisLeft(), Integer.MAX_VALUE) + extraMs;
        long own = ownTimeLeft();
        return own < budget ? Math.min(budget, own + peer.policy.margin()) : budget;
    }
}
