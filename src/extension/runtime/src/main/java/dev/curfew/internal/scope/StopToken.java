package dev.curfew.deadline;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the budget that a statement, call or transaction began under, and the signal that stops it. A scope has
 * one for its own budget, and another for clean-up. Work keeps the one that it began with, so a transaction that was open
 * at the stop stays doomed while clean-up goes on beside it. Any thread may use it.
 */
public final class StopToken {
    /** Is told one of the two, once, on the scope's event loop. */
    public interface Listener {
        void stop(Problem reason);

        /** There has been a normal answer, so the work goes on with no deadline. */
        default void release() {}
    }

    private final Scope scope;
    private final Lifecycle lifecycle;
    private final boolean forCleanUp;
    private final long cleanUpEndNanos;
    private final List<Listener> listeners = new ArrayList<>(3);
    private volatile @Nullable Problem stopped;
    private volatile boolean released;

    StopToken(Scope scope, Lifecycle lifecycle, boolean forCleanUp, long cleanUpEndNanos) {
        this.scope = scope;
        this.lifecycle = lifecycle;
        this.forCleanUp = forCleanUp;
        this.cleanUpEndNanos = cleanUpEndNanos;
    }

    /** What the calling code must obey now. With none, a stock client behaves as it would without Curfew. */
    public static @Nullable StopToken current() {
        Scope scope = Scope.find();
        return scope == null ? null : scope.token();
    }

    /** Whether both are of one request or job, its clean-up and exempt work included. */
    public static boolean ofSameRequest(@Nullable StopToken one, @Nullable StopToken other) {
        return one != null && other != null && one.scope.root().equals(other.scope.root());
    }

    /** Null for a token that binds no longer. */
    public static @Nullable StopToken unlessReleased(@Nullable StopToken token) {
        return token == null || token.released ? null : token;
    }

    /** {@link Budget#NONE} if there is no token, or it has been released. */
    public static long millisLeft(@Nullable StopToken token) {
        return token == null || token.released || !token.scope.hasDeadline()
                ? Budget.NONE
                : NANOSECONDS.toMillis(token.deadlineNanos() - System.nanoTime());
    }

    /** Reads the clock too, because a busy or frozen process fires its timers late. */
    public static @Nullable Problem reasonToStop(@Nullable StopToken token) {
        if (token == null || token.stopped != null || token.released) {
            return token == null ? null : token.stopped;
        }
        return token.deadlineNanos() - System.nanoTime() > 0 ? null : token.scope.reasonAtExpiry();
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

    public Scope scope() {
        return scope;
    }

    public boolean isForCleanUp() {
        return forCleanUp;
    }

    public long deadlineNanos() {
        return forCleanUp ? cleanUpEndNanos : scope.deadlineNanos();
    }

    /** If it has been stopped or released already, the listener is told so in a later turn. */
    public void listen(Listener listener) {
        boolean ended;
        synchronized (this) {
            listeners.add(listener);
            ended = stopped != null || released;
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

    /** With no reason, it is released. Call {@link #tell} next. */
    synchronized void end(@Nullable Problem reason) {
        stopped = reason;
        released = reason == null;
    }

    /** The innermost work first. */
    void tell() {
        Problem reason = stopped;
        for (Listener next = takeLast(); next != null; next = takeLast()) {
            if (reason != null) {
                next.stop(reason);
            } else {
                next.release();
            }
        }
    }

    private synchronized @Nullable Listener takeLast() {
        return listeners.isEmpty() ? null : listeners.remove(listeners.size() - 1);
    }
}
