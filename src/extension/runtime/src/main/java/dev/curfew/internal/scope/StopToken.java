package dev.curfew.internal.scope;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The budget that a statement, call or transaction began under, and the signal that stops it. A scope has
 * one for its own budget, and another for clean-up. Work keeps the one that it began with, so a transaction that was open
 * at the stop stays doomed while clean-up goes on beside it. Any thread may use it.
 */
public final class StopToken {
    /** Is told one of the two, once, on the scope's event loop. */
    public interface Listener {
        void onStop(Problem reason);

        /** There has been a normal answer, so the work goes on with no deadline. */
        default void onLifted() {}
    }

    private final AbstractScope scope;
    private final Lifecycle lifecycle;
    private final boolean forCleanUp;
    private final long cleanUpEndNanos;
    private final List<Listener> listeners = new ArrayList<>(3);
    private volatile @Nullable Problem stopped;
    private volatile boolean lifted;

    StopToken(AbstractScope scope, Lifecycle lifecycle, boolean forCleanUp, long cleanUpEndNanos) {
        this.scope = scope;
        this.lifecycle = lifecycle;
        this.forCleanUp = forCleanUp;
        this.cleanUpEndNanos = cleanUpEndNanos;
    }

    /** What the calling code must obey now. With none, a stock client behaves as it would without Curfew. */
    public static @Nullable StopToken current() {
        AbstractScope scope = AbstractScope.find();
        return scope == null ? null : scope.token();
    }

    /** False if there is none, or a normal answer has lifted it. */
    public static boolean isBinding(@Nullable StopToken token) {
        return token != null && !token.lifted;
    }

    public static long millisLeft(@Nullable StopToken token) {
        return millisLeft(token, System.nanoTime());
    }

    /** {@link Budget#NONE} unless the token is binding. */
    public static long millisLeft(@Nullable StopToken token, long now) {
        return token == null || token.lifted || !token.scope.hasDeadline()
                ? Budget.NONE
                : NANOSECONDS.toMillis(token.deadlineNanos() - now);
    }

    public static @Nullable Problem reasonToStop(@Nullable StopToken token) {
        return token == null ? null : reasonToStop(token, System.nanoTime());
    }

    /** Null if the work may go on. It goes by the clock too, because a busy or frozen process fires its timers late. */
    public static @Nullable Problem reasonToStop(@Nullable StopToken token, long now) {
        if (token == null || token.stopped != null || token.lifted) {
            return token == null ? null : token.stopped;
        }
        return token.deadlineNanos() - now > 0 ? null : token.scope.reasonAtExpiry();
    }

    /** The code begins to wait for a statement or a connection, whose failure will tell it of a stop. */
    public static void beginWait(@Nullable StopToken token) {
        if (token != null) {
            token.lifecycle.beginWait();
        }
    }

    /** Call it just before the code gets that result. */
    public static void endWait(@Nullable StopToken token, boolean failed) {
        if (token != null) {
            if (failed) {
                reportFailure(token);
            }
            token.lifecycle.endWait();
        }
    }

    /** For work that is about to report a failure. If it had to stop, that starts the clean-up, and this is the reason. */
    public static @Nullable Problem reportFailure(@Nullable StopToken token) {
        Problem reason = reasonToStop(token);
        if (token != null && reason != null) {
            token.lifecycle.failureReported();
        }
        return reason;
    }

    /** The 504 for a call that this budget ends a margin early, which counts as the stop's failure. */
    public Problem reportTimeout(Stage stage) {
        Problem reason = stopped;
        if (reason != null || millisLeft(this) < scope.operation().cleanUpMs()) {
            lifecycle.failureReported();
        }
        return reason != null ? reason : scope.own(scope.budget().exceeded(stage));
    }

    /** Whether this budget has ended a call a margin early, and the code has not answered since. */
    public boolean hasFailedEarly() {
        return !forCleanUp && lifecycle.phase() == Phase.WINDING_DOWN;
    }

    public AbstractScope scope() {
        return scope;
    }

    public boolean isForCleanUp() {
        return forCleanUp;
    }

    public long deadlineNanos() {
        return forCleanUp ? cleanUpEndNanos : scope.deadlineNanos();
    }

    /** If it has been stopped or lifted already, the listener is told so in a later turn. */
    public void listen(Listener listener) {
        boolean ended;
        synchronized (this) {
            listeners.add(listener);
            ended = stopped != null || lifted;
        }
        if (ended) {
            scope.later(() -> scope.execute(this::tell));
        } else {
            lifecycle.listenedTo(this);
        }
    }

    public synchronized void forget(Listener listener) {
        listeners.remove(listener);
    }

    synchronized boolean hasListeners() {
        return !listeners.isEmpty();
    }

    @Nullable
    Problem stopped() {
        return stopped;
    }

    /** With no reason, it is lifted. Call {@link #tell} next. */
    synchronized void end(@Nullable Problem reason) {
        stopped = reason;
        lifted = reason == null;
    }

    /** The innermost work first. */
    void tell() {
        Problem reason = stopped;
        for (Listener next = takeLast(); next != null; next = takeLast()) {
            if (reason != null) {
                next.onStop(reason);
            } else {
                next.onLifted();
            }
        }
    }

    private synchronized @Nullable Listener takeLast() {
        return listeners.isEmpty() ? null : listeners.remove(listeners.size() - 1);
    }
}
