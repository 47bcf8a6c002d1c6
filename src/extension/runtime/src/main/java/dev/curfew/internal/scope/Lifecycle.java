package dev.curfew.internal.scope;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.scope.Phase.Event;
import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Takes one scope through its {@link Phase}s. Events come from any thread and move the phase under this
 * object's lock. What follows from them runs outside it, on the scope's event loop.
 */
public final class Lifecycle {
    /** When an action that is waiting for a stop is due. */
    public enum Due {
        /** The code has no statement or call that could fail, or its time for clean-up is over: cancel its {@code Uni}. */
        CANCEL,
        /** No exempt work is running, which might have joined a transaction: roll back. */
        ROLL_BACK,
        /** The scope has lapsed: take back what the code has not given back. */
        RECLAIM
    }

    private record Action(Due due, Runnable run) {}

    private final AbstractScope scope;
    private final StopToken budget;

    /** The statements, calls and exempt work that the code is waiting for. Each will fail or return by itself. */
    private final AtomicInteger waits = new AtomicInteger();

    private final List<Action> actions = new ArrayList<>(1);
    private volatile Phase phase = Phase.RUNNING;
    private volatile @Nullable StopToken cleanUp;
    private volatile boolean methodEnded;
    private volatile boolean cancelled;
    private volatile @Nullable Thread methodThread;
    private int exemptWork;
    private @Nullable ScheduledFuture<?> cleanUpTimer;

    Lifecycle(AbstractScope scope) {
        this.scope = scope;
        this.budget = new StopToken(scope, this, false, 0);
    }

    /** Goes by the clock too, so that a scope with nothing left to stop lapses without a timer. */
    Phase phase() {
        Phase now = phase;
        return now == Phase.CLEANING_UP && methodEnded && cleanUpNanosLeft() <= 0 ? Phase.LAPSED : now;
    }

    /** What new work must obey. */
    @Nullable
    StopToken token() {
        return switch (phase()) {
            case RUNNING, STOPPED -> budget;
            case WINDING_DOWN, CLEANING_UP, OVERDUE -> cleanUp;
            case LAPSED -> null;
        };
    }

    /** The token of the request's own budget. */
    public StopToken budget() {
        return budget;
    }

    /** Null until there has been a stop. */
    public @Nullable Problem stopReason() {
        return budget.stopped();
    }

    /** Whether the code has been told of a stop, or is about to be. */
    boolean hasFailed() {
        return cleanUp != null || stopReason() != null;
    }

    /** Whether a stop has cancelled the code. Its clean-up may then go on after its {@code Uni} has ended. */
    public boolean hasCancelled() {
        return cancelled;
    }

    boolean hasMethodEnded() {
        return methodEnded;
    }

    /** A complete response before any stop. What the code has left running goes on. */
    void answered() {
        StopToken second;
        synchronized (this) {
            if (!move(Event.ANSWER)) {
                return;
            }
            second = cleanUp;
            budget.end(null);
            if (second != null) {
                second.end(null);
            }
            actions.clear();
        }
        if (budget.hasListeners()) {
            scope.execute(budget::tell);
        }
        if (second != null) {
            scope.execute(second::tell);
        }
    }

    /** The first reason stays. */
    void stop(Problem reason) {
        synchronized (this) {
            if (phase.after(Event.STOP) == phase) {
                return;
            }
            budget.end(reason);
            move(Event.STOP);
        }
        scope.execute(() -> {
            budget.tell();
            advance();
        });
    }

    void failureReported() {
        synchronized (this) {
            if (!move(Event.FAILURE)) {
                return;
            }
        }
        advanceSoon();
    }

    /** Call it on the thread that runs the method of the endpoint or job. */
    public void methodBegins() {
        methodThread = Thread.currentThread();
    }

    /** Whether this thread runs that method. Nothing that it waits for can then be left running after an answer. */
    public boolean isInMethod() {
        return Thread.currentThread().equals(methodThread);
    }

    /** The method has returned something that ends later, such as a {@code Uni}. */
    public void methodReturned() {
        if (isInMethod()) {
            methodThread = null;
        }
    }

    /** The method that has ended was a reactive route, which has passed the request on. */
    public void anotherMethodFollows() {
        methodEnded = false;
    }

    /** The method has returned and its result is complete, or it will never run. */
    public void methodEnded() {
        methodThread = null;
        methodEnded = true;
        scope.noteWork();
        advanceSoon();
    }

    /** The code begins to wait for work that will report a stop by failing. */
    public void beginWait() {
        waits.incrementAndGet();
    }

    /** Call it once the result has reached the code. */
    public void endWait() {
        if (waits.decrementAndGet() == 0) {
            advanceSoon();
        }
    }

    synchronized void beginExemptWork() {
        exemptWork++;
        beginWait();
    }

    void endExemptWork() {
        synchronized (this) {
            exemptWork--;
        }
        waits.decrementAndGet();
        advanceSoon();
    }

    public synchronized boolean hasExemptWork() {
        return exemptWork > 0;
    }

    /** Runs the action on the scope's event loop when it is due. Without a stop it never is. */
    public void when(Due due, Runnable action) {
        synchronized (this) {
            actions.add(new Action(due, action));
        }
        advanceSoon();
    }

    public void forget(Runnable action) {
        synchronized (this) {
            actions.removeIf(waiting -> waiting.run().equals(action));
        }
        advanceSoon();
    }

    void listenedTo(StopToken token) {
        if (token.isForCleanUp()) {
            advanceSoon();
        } else {
            scope.needsTimer();
        }
    }

    private boolean move(Event event) {
        Phase before = phase;
        Phase next = before.after(event);
        if (event == Event.FAILURE && next != before) {
            long nanos = MILLISECONDS.toNanos(scope.operation().cleanUpMs());
            cleanUp = new StopToken(scope, this, true, System.nanoTime() + nanos);
        }
        phase = next;
        return next != before;
    }

    private long cleanUpNanosLeft() {
        return requireNonNull(cleanUp).deadlineNanos() - System.nanoTime();
    }

    /** In a later turn, so that code which has just been given a result can take its next step first. */
    private void advanceSoon() {
        if (stopReason() != null) {
            scope.later(() -> scope.execute(this::advance));
        }
    }

    /** Makes the moves that no event makes, and runs what has become due. */
    private void advance() {
        List<Runnable> due = new ArrayList<>(0);
        synchronized (this) {
            boolean idle = phase == Phase.STOPPED && waits.get() == 0;
            if (phase == Phase.CLEANING_UP && cleanUpNanosLeft() <= 0) {
                StopToken spent = requireNonNull(cleanUp);
                spent.end(stopReason());
                move(Event.TIME_UP);
                due.add(spent::tell);
            }
            if (exemptWork == 0) {
                take(Due.ROLL_BACK, due);
            }
            boolean cancels =
                    (idle || (phase.compareTo(Phase.OVERDUE) >= 0 && exemptWork == 0)) && take(Due.CANCEL, due);
            cancelled |= cancels;
            if (cancels || methodEnded) {
                move(Event.FAILURE); // Code that has ended untold has no next step to fail.
            }
            if (methodEnded) {
                move(Event.METHOD_ENDED);
            }
            if (phase == Phase.LAPSED && exemptWork == 0) {
                take(Due.RECLAIM, due);
            }
            setCleanUpTimer();
        }
        due.forEach(scope::execute);
    }

    /** The innermost first. Returns whether there were any. */
    private boolean take(Due kind, List<Runnable> into) {
        int before = into.size();
        for (int i = actions.size() - 1; i >= 0; i--) {
            if (actions.get(i).due() == kind) {
                into.add(actions.remove(i).run());
            }
        }
        return into.size() > before;
    }

    /** A timer holds on to its request, so under overload only those may have one that have something left to stop. */
    private void setCleanUpTimer() {
        boolean needed = phase == Phase.CLEANING_UP
                && (!actions.isEmpty() || requireNonNull(cleanUp).hasListeners());
        if (needed && cleanUpTimer == null) {
            cleanUpTimer = scope.after(cleanUpNanosLeft(), this::advance);
        } else if (!needed && cleanUpTimer != null) {
            cleanUpTimer.cancel(false);
            cleanUpTimer = null;
        }
    }
}
