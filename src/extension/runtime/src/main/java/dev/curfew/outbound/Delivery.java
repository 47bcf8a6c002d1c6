package dev.curfew.outbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.RequestIds;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
import dev.curfew.deadline.Trace;
import dev.curfew.outbound.Breaker.Health;
import dev.curfew.outbound.RetryPolicy.GiveUp;
import dev.curfew.outbound.RetryPolicy.Retry;
import dev.curfew.outbound.RetryPolicy.Verdict;
import dev.curfew.problem.Problem;
import io.vertx.core.MultiMap;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One call from its first attempt to its last. */
final class Delivery extends Task<Reply> {
    private static final Problem UNAVAILABLE =
            Problem.unavailable("downstream-unavailable", "A service that this one needs is not available.");

    private final Downstream to;
    private final Call call;
    private final long startNanos = System.nanoTime();
    private int attempts;
    private Runnable stopCurrentStep = () -> {};

    Delivery(Downstream to, Call call) {
        this.to = to;
        this.call = call;
    }

    @Override
    protected void start() {
        enter(Stage.DOWNSTREAM);
        attempt(GiveUp.OUT_OF_TIME);
    }

    @Override
    protected void abort() {
        stopCurrentStep.run();
    }

    private void attempt(GiveUp ifTooLate) {
        long timeMs = to.policy.attemptTime(left());
        if (!to.policy.isWorthSending(timeMs)) {
            giveUp(ifTooLate, RetryAfter.NONE);
            return;
        }
        Breaker.Period admitted = to.breaker.admit();
        if (admitted == null) {
            giveUp(GiveUp.UNAVAILABLE, RetryAfter.NONE);
            return;
        }
        if (++attempts == 1) {
            to.retries.countCall();
        }
        Trace span = scope.trace().child(to.name);
        var attempt = new Attempt(to, call, timeMs, new Attempt.Owner() {
            @Override
            public boolean prepare(MultiMap headers) {
                span.passOn(headers.set(RequestIds.HEADER, scope.requestId()));
                return call.isRead() || mayWrite();
            }

            @Override
            public Future<?> after(long millis, Runnable action) {
                return Delivery.this.after(MILLISECONDS.toNanos(millis), action);
            }

            @Override
            public void ended(@Nullable Reply reply, @Nullable Failure failure) {
                Health health = failure != null
                        ? to.policy.health(failure, timeMs)
                        : reply != null ? Health.SUCCESS : Health.NEUTRAL;
                to.report(admitted, health);
                span.end(to.name, timeMs, failure == null ? null : failure.cause());
                if (failure != null) {
                    failed(failure, timeMs);
                } else if (reply != null) {
                    succeed(reply);
                }
            }
        });
        stopCurrentStep = attempt::abort;
        attempt.start(context());
    }

    private void failed(Failure failure, long timeMs) {
        double random = ThreadLocalRandom.current().nextDouble();
        Verdict wanted = to.policy.after(failure, call.isRepeatable(), attempts, timeMs, left(), random);
        GiveUp otherwise = to.policy.withoutRetry(failure, timeMs);
        Verdict verdict = wanted instanceof Retry && (to.breaker.isOpen() || !to.retries.spend()) ? otherwise : wanted;
        String next = verdict instanceof Retry retry ? "wait " + retry.waitMs() + " ms" : "no retry";
        to.log.log(
                Logger.Level.WARN,
                scope,
                "attempt-failed",
                () -> "attempt %d of %s to %s failed: %s; %s"
                        .formatted(attempts, call.method, to.name, failure.cause(), next),
                null);
        if (verdict instanceof Retry retry) {
            Future<?> wait = after(MILLISECONDS.toNanos(retry.waitMs()), () -> attempt(otherwise));
            stopCurrentStep = () -> wait.cancel(false);
        } else {
            giveUp((GiveUp) verdict, failure.retryAfterMs());
        }
    }

    private void giveUp(GiveUp how, long retryAfterMs) {
        fail(
                switch (how) {
                    case OUT_OF_TIME -> scope.budget().exceeded(Stage.DOWNSTREAM);
                    case UNAVAILABLE -> UNAVAILABLE.retryAfter(Math.max(1, (retryAfterMs + 999) / 1000));
                    case REJECTED -> Reply.REJECTED;
                });
    }

    /** The budget that is left. A call's own time is all for its attempts, so the margin comes on top of it. */
    private long left() {
        long own = call.mostMs - (System.nanoTime() - startNanos) / 1_000_000;
        return own < millisLeft() ? Math.min(millisLeft(), own + to.policy.margin()) : millisLeft();
    }
}
