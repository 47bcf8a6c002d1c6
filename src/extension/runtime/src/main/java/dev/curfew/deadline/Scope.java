package dev.curfew.deadline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.problem.Problem;
import io.vertx.core.impl.ContextInternal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The life of one request or one run of a job: its deadline, and the one signal that stops all work under it. It
 * lives in a duplicated Vert.x context, which Quarkus carries to worker threads and virtual threads.
 *
 * <p>Any thread may read it or stop it. Its tasks and its timer are touched on its event loop alone.
 */
public abstract class Scope {
    /** Why work is stopped that is still running when its request or job is over. */
    protected static final Problem OVER = new Problem(499, "caller-gone", "Nobody is waiting for this work any more.");

    private static final Object KEY = new Object();

    private final ContextInternal context;
    private final long startNanos;
    private final long offerMs;
    private final String requestId;
    private final Trace trace;
    private final List<Task<?>> tasks = new ArrayList<>(2);
    private @Nullable Future<?> timer;
    private volatile Operation operation;
    private volatile Budget budget;
    private volatile Stage stage = Stage.HANDLER;
    private volatile @Nullable Problem stopped;
    private boolean wrote;
    private Map<String, Object> notes = Map.of();

    protected Scope(ContextInternal context, Operation operation, long offerMs, String requestId, Trace trace) {
        this.startNanos = System.nanoTime();
        this.context = context;
        this.operation = operation;
        this.offerMs = offerMs;
        this.budget = Budget.of(offerMs, operation.limitMs());
        this.requestId = requestId;
        this.trace = trace;
    }

    /** The scope of the request or job that the calling code runs for. */
    public static Scope current() {
        Scope scope = find();
        if (scope == null) {
            throw new IllegalStateException(
                    "There is no deadline here. Work from an endpoint, or open one with Jobs; a thread of your own has none.");
        }
        return scope;
    }

    protected static @Nullable Scope find() {
        ContextInternal context = ContextInternal.current();
        return context == null || !context.isDuplicate()
                ? null
                : (Scope) context.localContextData().get(KEY);
    }

    /** Zero once the deadline has passed or the caller has gone. */
    public final Duration timeLeft() {
        return Duration.ofMillis(stopped == null ? Math.max(0, millisLeft()) : 0);
    }

    /** Throws if the time is up or the caller has gone. Call it between the steps of long work of your own. */
    public final void check() {
        Problem reason = reasonToStop();
        if (reason != null) {
            throw reason;
        }
    }

    /** Adds a member to any 5xx that this request ends with, such as the id of what it has created so far. */
    public final synchronized void note(String member, Object value) {
        notes = new HashMap<>(notes);
        notes.put(member, value);
    }

    /** Who is signed in: the token's {@code sub}. */
    public abstract String caller();

    /** What the request addresses: its decoded path and query. */
    public abstract String target();

    public boolean isJob() {
        return false;
    }

    public final String requestId() {
        return requestId;
    }

    public final Operation operation() {
        return operation;
    }

    public final Budget budget() {
        return budget;
    }

    public final Trace trace() {
        return trace;
    }

    /** Called on the event loop when the deadline passes. It must end in {@link #close}. */
    protected abstract void expired(Problem timeout);

    /** Makes this the current scope and starts its timer. */
    protected final void open(Stage first) {
        stage = first;
        context.localContextData().put(KEY, this);
        timer = after(deadlineNanos() - System.nanoTime(), () -> expired(budget.exceeded(stage)));
    }

    /** Moves to a known operation's limit, counted from the same start. */
    protected final void narrow(Operation known) {
        operation = known;
        Budget before = budget;
        budget = Budget.of(offerMs, known.limitMs());
        if (timer != null && budget.millis() != before.millis() && timer.cancel(false)) {
            open(stage);
        }
        stage = Stage.HANDLER;
    }

    /** Lets no further work begin. The first reason stays. */
    protected final synchronized void seal(Problem reason) {
        if (stopped == null) {
            stopped = reason;
        }
    }

    /** Stops the timer and everything that is still running. */
    protected final void close(Problem reason) {
        seal(reason);
        execute(() -> {
            if (timer != null) {
                timer.cancel(false);
            }
            while (!tasks.isEmpty()) {
                tasks.remove(tasks.size() - 1).stop(reason);
            }
        });
    }

    /** Final once the scope is sealed. */
    protected final synchronized boolean wrote() {
        return wrote;
    }

    protected final synchronized Map<String, Object> notes() {
        return notes;
    }

    protected final long startNanos() {
        return startNanos;
    }

    protected final long deadlineNanos() {
        return startNanos + MILLISECONDS.toNanos(budget.millis());
    }

    protected final Future<?> after(long nanos, Runnable action) {
        return context.nettyEventLoop().schedule(() -> execute(action), nanos, NANOSECONDS);
    }

    /** Runs on this scope's event loop and context: at once if this thread is that loop. */
    protected final void execute(Runnable action) {
        context.emit(action, Runnable::run);
    }

    final long millisLeft() {
        return NANOSECONDS.toMillis(deadlineNanos() - System.nanoTime());
    }

    /** Reads the clock too, because a busy or frozen process fires its timers late. */
    final @Nullable Problem reasonToStop() {
        return stopped != null || deadlineNanos() - System.nanoTime() > 0 ? stopped : budget.exceeded(stage);
    }

    /** Under the same lock as {@link #seal}, so that "not-applied" is never said while a write is on its way out. */
    final synchronized boolean beginWrite() {
        wrote |= stopped == null;
        return stopped == null;
    }

    final void enter(Stage next) {
        stage = next;
    }

    final ContextInternal context() {
        return context;
    }

    final List<Task<?>> tasks() {
        return tasks;
    }
}
