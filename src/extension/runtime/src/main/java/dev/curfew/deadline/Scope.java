package dev.curfew.deadline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.problem.Problem;
import dev.curfew.telemetry.Tracing;
import io.netty.channel.EventLoop;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.impl.ContextInternal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/**
 * The life of one request or one run of a job: its deadline, and the one signal that stops all work under it. It
 * lives in a duplicated Vert.x context, which Quarkus carries to worker threads and virtual threads. Any thread may
 * use it.
 *
 * <p>Applications need the methods from {@link #current} to {@link #requestId}. The rest is for bringing clients under
 * the deadline, and may change.
 */
public abstract class Scope {
    /** Why work is stopped that is still running when its request or job is over. */
    public static final Problem OVER = new Problem(499, "caller-gone", "Nobody is waiting for this work any more.");

    private static final Object KEY = new Object();
    private static final long YEAR_MS = Duration.ofDays(365).toMillis();

    /** A smaller budget gets its timer at once. */
    private static final long TIMER_CAN_WAIT_MS = 100;

    /** Work that is told, once and on the scope's event loop, when the scope is over. */
    public interface Listener {
        void stop(Problem reason);
    }

    private final ContextInternal context;
    private final EventLoop loop;
    private final long startNanos;
    private final String requestId;
    private final List<Listener> listeners = new ArrayList<>(2);
    private Map<String, Object> notes = Map.of();
    private @Nullable ScheduledFuture<?> timer;
    private boolean timerWaits;
    private volatile Operation operation;
    private volatile Budget budget;
    /** Only names a 504's stage, so a thread may see it late. */
    private Stage stage = Stage.HANDLER;

    private volatile @Nullable Problem stopped;
    private volatile boolean answered;
    private volatile boolean unwindsByItself;

    protected Scope(Context context, Operation operation, Budget budget, String requestId) {
        this(context, operation, budget, requestId, System.nanoTime());
    }

    protected Scope(Context context, Operation operation, Budget budget, String requestId, long startNanos) {
        this.startNanos = startNanos;
        this.context = (ContextInternal) context;
        this.loop = this.context.nettyEventLoop();
        this.operation = operation;
        this.budget = budget;
        this.requestId = requestId;
    }

    /** The scope of the request or job that the calling code runs for. Fails if there is none. */
    public static Scope current() {
        Scope scope = find();
        if (scope == null) {
            throw new IllegalStateException(
                    "There is no deadline here. Work from an endpoint, or open one with Jobs; a thread of your own has none.");
        }
        return scope;
    }

    /** Zero once the deadline has passed or the caller has gone. With no deadline, it is a year. */
    public final Duration timeLeft() {
        return Duration.ofMillis(stopped == null ? Math.max(0, Math.min(millisLeft(), YEAR_MS)) : 0);
    }

    /** Throws if the time is up or the caller has gone. Call it between the steps of long work of your own. */
    public final void check() {
        Problem reason = reasonToStop();
        if (reason != null) {
            throw reason;
        }
    }

    /** Brings any client's {@code Uni} under the deadline: when the scope is over it is cancelled, and this one fails. */
    public final <T> Uni<T> bound(Uni<T> work) {
        return new BoundUni<>(this, work);
    }

    /** Adds a member to any 5xx that this request ends with, such as the id of what it has created so far. */
    public final synchronized void note(String member, Object value) {
        notes = new HashMap<>(notes);
        notes.put(member, value);
    }

    /** The name of who is signed in. If nobody is, the request ends with a 401. */
    public String caller() {
        throw new IllegalStateException("Only an HTTP request has a caller.");
    }

    /** The caller's {@code X-Request-Id}, or one that was made up. Log lines have it in their MDC as requestId. */
    public final String requestId() {
        return requestId;
    }

    /** What the request addresses: its decoded path and query. */
    public String target() {
        throw new IllegalStateException("Only an HTTP request has a target.");
    }

    public static @Nullable Scope find() {
        ContextInternal context = ContextInternal.current();
        return context == null || !context.isDuplicate()
                ? null
                : (Scope) context.localContextData().get(KEY);
    }

    /** The scope that a stock client must obey now. With none, it behaves as it would without Curfew. */
    public static @Nullable Scope binding() {
        Scope scope = find();
        return scope != null && scope.isBinding() ? scope : null;
    }

    /** Whether the calling code runs for an operation that has not been answered normally yet. */
    public static boolean isOpen() {
        Scope scope = find();
        return scope != null && !scope.answered && scope.isOperation();
    }

    /** Our own reason for a failure, however a client has wrapped it. Null if the failure is not of our making. */
    public final @Nullable Problem explain(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < 20; depth++, cause = cause.getCause()) {
            if (cause instanceof Problem ours
                    && ours.code().matches("deadline-exceeded|overloaded|downstream-unavailable")) {
                return ours;
            }
        }
        return isBinding() ? reasonToStop() : null;
    }

    /** Whether work can be stopped, and no normal answer has been given yet. */
    public final boolean isBinding() {
        return !answered && isStoppable();
    }

    /** False for a request that must run as it would without Curfew. */
    public boolean isStoppable() {
        return true;
    }

    public boolean isJob() {
        return false;
    }

    /** Whose work this is, as far as sharing fairly goes. Null if that is not known. */
    public @Nullable Object owner() {
        return null;
    }

    public final Operation operation() {
        return operation;
    }

    public final Budget budget() {
        return budget;
    }

    public final boolean hasDeadline() {
        return budget.millis() != Budget.NONE;
    }

    /** {@link Budget#NONE} if there is no deadline. */
    public final long millisLeft() {
        return millisLeft(System.nanoTime());
    }

    public final long millisLeft(long nowNanos) {
        return budget.millis() == Budget.NONE ? Budget.NONE : NANOSECONDS.toMillis(deadlineNanos() - nowNanos);
    }

    /** Cheaper than {@link #reasonToStop}, and later by as much as the timer is. */
    public final boolean isStopped() {
        return stopped != null;
    }

    public final long deadlineNanos() {
        return startNanos + MILLISECONDS.toNanos(Math.min(budget.millis(), YEAR_MS));
    }

    /** Reads the clock too, because a busy or frozen process fires its timers late. */
    public final @Nullable Problem reasonToStop() {
        return reasonToStop(System.nanoTime());
    }

    public final @Nullable Problem reasonToStop(long nowNanos) {
        Problem reason = stopped;
        return reason != null || deadlineNanos() - nowNanos > 0 || !isStoppable() ? reason : budget.exceeded(stage);
    }

    /** Says where the time goes from now on. Past the deadline, it stays where it ran out. */
    public final void enter(Stage next) {
        if (next != stage && (next != Stage.HANDLER || millisLeft() > 0)) {
            stage = next;
        }
    }

    /** False, and the listener is never told, if the scope is over already. */
    public final synchronized boolean listen(Listener listener) {
        return stopped == null && listeners.add(listener);
    }

    public final synchronized void forget(Listener listener) {
        listeners.remove(listener);
    }

    /** Says that a stock client will fail the code that waits for it, which is gentler than cancelling that code. */
    public final void expectUnwinding() {
        unwindsByItself = true;
    }

    /** A queue has refused this work for want of time. The crowd is of its kind, and tells how it stands from now on. */
    public void turnedAway(Crowd crowd) {}

    /** The span that the calling code runs in. */
    public abstract Tracing.Span span();

    /** Whether a statement that changes nothing is left out of the traces, as that of an idle job is. */
    public boolean isIdle() {
        return false;
    }

    /** Adds what a downstream should learn of this request. */
    public void passOn(MultiMap headers) {
        headers.set(Headers.REQUEST_ID, requestId);
    }

    public final Context context() {
        return context;
    }

    /** Runs on this scope's event loop and context: at once if this thread is that loop. */
    public final void execute(Runnable action) {
        if (!loop.inEventLoop() || !context.equals(ContextInternal.current())) {
            context.emit(action, Runnable::run);
            return;
        }
        try {
            action.run();
        } catch (RuntimeException | Error bug) {
            context.reportException(bug);
        }
    }

    /** Runs on this scope's event loop, once that has handled all that it has read. */
    public final void later(Runnable action) {
        loop.execute(action);
    }

    public final ScheduledFuture<?> after(long nanos, Runnable action) {
        return loop.schedule(() -> execute(action), nanos, NANOSECONDS);
    }

    /** Called on the event loop when the deadline passes. It must end in {@link #close}. */
    protected abstract void expired(Problem timeout);

    protected @Nullable String traceId() {
        return span().traceId();
    }

    /** Whether a task stops when its subscriber cancels. */
    protected boolean obeysCancel() {
        return true;
    }

    /** False for a request that no endpoint serves. */
    protected boolean isOperation() {
        return true;
    }

    /** Makes this the scope of its context, on which it must be called, and starts its timer. */
    protected final void open(Stage first) {
        stage = first;
        context.localContextData().put(KEY, this);
        MDC.put("requestId", requestId);
        execute(this::arm);
    }

    /** Most requests end within milliseconds, and need no timer. Call {@link #startTimer} on the loop after a few. */
    protected final void postponeTimer() {
        timerWaits = true;
    }

    protected final void startTimer() {
        timerWaits = false;
        if (timer == null) {
            arm();
        }
    }

    /** Takes another operation and budget, counted from the same start. */
    protected final void narrow(Operation known, Budget next) {
        boolean moved = next.millis() != budget.millis();
        operation = known;
        budget = next;
        enter(Stage.HANDLER);
        // The stage has stayed if the deadline has passed, and the timer may then have fired in vain.
        if (moved || stage != Stage.HANDLER) {
            execute(this::arm);
        }
    }

    private void arm() {
        disarm();
        if (hasDeadline() && stopped == null && (!timerWaits || budget.millis() < TIMER_CAN_WAIT_MS)) {
            timer = after(deadlineNanos() - System.nanoTime(), () -> {
                if (stopped == null && isStoppable()) {
                    expired(budget.exceeded(stage));
                }
            });
        }
    }

    protected final void disarm() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    /** Closes the scope after a normal answer. What the code has left running on stock clients goes on. */
    protected final void finish() {
        answered = stopped == null;
        close(OVER);
    }

    /** Stops the timer and everything that is still running, the innermost work first. The first reason stays. */
    protected final void close(Problem reason) {
        synchronized (this) {
            if (stopped != null) {
                return;
            }
            stopped = reason;
        }
        execute(() -> {
            disarm();
            for (Listener next = takeLast(); next != null; next = takeLast()) {
                next.stop(reason);
            }
        });
    }

    private synchronized @Nullable Listener takeLast() {
        return listeners.isEmpty() ? null : listeners.remove(listeners.size() - 1);
    }

    protected final synchronized Map<String, Object> notes() {
        return notes;
    }

    protected final long startNanos() {
        return startNanos;
    }

    final boolean unwindsByItself() {
        return unwindsByItself;
    }
}
