package dev.curfew.internal.scope;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.internal.telemetry.OperationMeters;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.netty.channel.EventLoop;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.impl.ContextInternal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.function.BooleanSupplier;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/**
 * One request or one run of a job. It lives in a duplicated Vert.x context, where every client looks for it.
 *
 * <p>This class keeps the budget and its timer. A subclass answers the caller, and ends the scope with {@link #finish}
 * or {@link #stop}. From there the {@link Lifecycle} takes over, and tells the work through its {@link StopToken}.
 */
public abstract class AbstractScope implements Scope {

    static final Object KEY = new Object();

    private static final long YEAR_MS = Duration.ofDays(365).toMillis();

    /** A smaller budget gets its timer at once. */
    private static final long TIMER_CAN_WAIT_MS = 100;

    private final ContextInternal context;
    private final EventLoop loop;
    private final long startNanos;
    private final String requestId;

    @SuppressWarnings("this-escape") // It only keeps the reference.
    private final Lifecycle lifecycle = new Lifecycle(this);

    /** See {@link OwnedProblem#owner}. */
    private final Object identity = new Object();

    private Map<String, Object> notes = Map.of();
    private volatile @Nullable ScheduledFuture<?> timer;
    private boolean timerWaits;
    private volatile Operation operation;
    private volatile Budget budget;
    private volatile int keyedTransactions;
    private volatile @Nullable KeyedWork keyedWork;
    private volatile boolean begun;

    /** One bit for each queue. A race that loses one only costs a place in that queue. */
    private long servedBy;

    private final Timeline timeline;
    private volatile @Nullable Observation observation;

    protected AbstractScope(Context context, Operation operation, Budget budget, String requestId) {
        this(context, operation, budget, requestId, System.nanoTime());
    }

    protected AbstractScope(Context context, Operation operation, Budget budget, String requestId, long startNanos) {
        this.startNanos = startNanos;
        this.timeline = new Timeline(startNanos);
        this.context = (ContextInternal) context;
        this.loop = this.context.nettyEventLoop();
        this.operation = operation;
        this.budget = budget;
        this.requestId = requestId;
    }

    /** The scope of the request or job that the calling code runs for. Fails if there is none. */
    public static AbstractScope current() {
        AbstractScope scope = find();
        if (scope == null) {
            throw new IllegalStateException(
                    "There is no deadline here. Work from an endpoint, or open one with Jobs; a thread of your own has none.");
        }
        return scope;
    }

    @Override
    public final Duration timeLeft() {
        long leftMs = isStoppable() ? StopToken.millisLeft(lifecycle.budget()) : Budget.NONE;
        return Duration.ofMillis(lifecycle.stopReason() == null ? Math.max(0, Math.min(leftMs, YEAR_MS)) : 0);
    }

    @Override
    public final void check() {
        Problem reason = isStoppable() ? StopToken.reportFailure(lifecycle.budget()) : null;
        if (reason != null) {
            throw reason;
        }
    }

    @Override
    public final <T> Uni<T> bound(Uni<T> work) {
        return new BoundUni<>(this, work, true);
    }

    @Override
    public final void note(String member, Object value) {
        AbstractScope root = root();
        synchronized (root) {
            root.notes = new HashMap<>(root.notes);
            root.notes.put(member, value);
        }
    }

    @Override
    public String caller() {
        throw new IllegalStateException("Only an HTTP request has a caller.");
    }

    @Override
    public final String requestId() {
        return requestId;
    }

    /** Whose {@link #caller} it is, if the application has several tenants. Their callers may have the same names. */
    public @Nullable String tenant() {
        return null;
    }

    /** Without proactive authentication, nobody may have asked yet who the caller is. */
    public Uni<?> signIn() {
        return Uni.createFrom().voidItem();
    }

    /** What the request addresses: its decoded path and query. */
    public String target() {
        throw new IllegalStateException("Only an HTTP request has a target.");
    }

    public static @Nullable AbstractScope find() {
        return of(ContextInternal.current());
    }

    public static @Nullable AbstractScope of(@Nullable Context context) {
        return context instanceof ContextInternal known && known.isDuplicate()
                ? (AbstractScope) known.localContextData().get(KEY)
                : null;
    }

    /** The current scope if it belongs to the same request or job as the other, whose connection it may be using. */
    public static @Nullable AbstractScope findWithin(@Nullable AbstractScope other) {
        AbstractScope scope = other == null ? null : find();
        return scope != null && other != null && scope.root().equals(other.root()) ? scope : null;
    }

    public final Lifecycle lifecycle() {
        return lifecycle;
    }

    /** What new work must obey. Null if there is no deadline, or the scope has lapsed. */
    public final @Nullable StopToken token() {
        return isStoppable() ? lifecycle.token() : null;
    }

    /** Whether it had a deadline, and binds nothing any more. */
    public final boolean hasLapsed() {
        return lifecycle.phase() == Phase.LAPSED && (isStoppable() || !equals(root()));
    }

    /** The request or job itself, of which exempt work is a part. */
    public AbstractScope root() {
        return this;
    }

    /** Whether this is exempt work that has not ended. */
    public boolean isExempt() {
        return false;
    }

    /**
     * For the {@code Uni} of the application's own code. It is cancelled, and this one fails, only if a stop finds no
     * statement or call to fail, or when the time for clean-up is over.
     */
    public final <T> Uni<T> cancelIfStuck(Uni<T> code) {
        return new BoundUni<>(this, code, false);
    }

    /** Marks a reason to stop as this request's, so that no other is answered with it. */
    public Problem own(Problem reason) {
        return Stops.isStop(reason) && !(reason instanceof OwnedProblem) ? new OwnedProblem(reason, identity) : reason;
    }

    /** Whether a problem may be this request's answer. One that ended another request may not. */
    public boolean mayAnswerWith(Problem problem) {
        return !(problem instanceof OwnedProblem owned) || identity.equals(owned.owner);
    }

    /** Our own reason for a failure, however a client has wrapped it. Null if the failure is not of our making. */
    public final @Nullable Problem explain(Throwable failure) {
        Problem ours = Stops.causeOf(failure);
        if (ours != null && mayAnswerWith(ours)) {
            return ours;
        }
        return isStoppable() ? StopToken.reasonToStop(lifecycle.budget()) : null;
    }

    /** False for work that must run as it would without Curfew. */
    public boolean isStoppable() {
        return hasDeadline();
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

    public final long deadlineNanos() {
        return startNanos + MILLISECONDS.toNanos(Math.min(budget.millis(), YEAR_MS));
    }

    /** Says where the time goes from now on. Past the deadline, it stays where it ran out. */
    public void enter(Stage next) {
        if (!hasDeadline()) {
            timeline.stage = next;
        } else if (next != timeline.stage) {
            long now = System.nanoTime();
            if (next != Stage.HANDLER || deadlineNanos() - now > 1_000_000) {
                timeline.enter(next, now);
            }
        }
    }

    /** Says whom its request is calling, and again if that one answers with a 504. */
    public final void noteCallees(List<Hop> path) {
        root().timeline.callees = path;
    }

    final Timeline timeline() {
        return timeline;
    }

    /** Under {@code observe}, call it with the budget that it would have had. */
    protected final void observe(OperationMeters meters, long budgetMs) {
        observation = new Observation(meters, startNanos + MILLISECONDS.toNanos(Math.min(budgetMs, YEAR_MS)));
    }

    /** It has been answered, or its caller has left. */
    protected final void endObservation(boolean hungUp) {
        Observation watching = observation;
        if (watching != null) {
            watching.end(hungUp, System.nanoTime());
        }
    }

    /** Its method or a statement has ended, which may be long after its caller has left. */
    public final void noteWork() {
        Observation watching = observation;
        if (watching != null) {
            watching.worked(System.nanoTime());
        }
    }

    /** Counts the functions of {@code keys.once} that are running: pass 1 as one begins, and -1 as it ends. */
    public final synchronized void countKeyedTransaction(int change) {
        int running = keyedTransactions;
        keyedTransactions = running + change;
    }

    boolean isKeyed() {
        return keyedTransactions > 0;
    }

    /** Throws inside such a function, since the stock client's work would not commit with the key. */
    public static void checkNotKeyed(@Nullable AbstractScope scope, String client) {
        if (scope != null && scope.isKeyed()) {
            throw new IllegalStateException(client + " cannot be used inside keys.once: its work would not commit"
                    + " together with the key, so a retry could apply it twice. Use the function's tx.");
        }
    }

    /** Null unless an {@code @Idempotent} method is running in this very scope. */
    public final @Nullable KeyedWork keyedWork() {
        return keyedWork;
    }

    public final void keyedWork(@Nullable KeyedWork running) {
        keyedWork = running;
    }

    /** The class that its caller has asked for. */
    protected @Nullable Criticality askedCriticality() {
        return null;
    }

    public Criticality criticality() {
        AbstractScope root = root();
        return root.operation.criticalityFor(root.askedCriticality(), root.hasBegun());
    }

    /** What its calls say in {@link Headers#CRITICALITY}. Null if they say nothing. */
    public final @Nullable String criticalityToPassOn() {
        Criticality own = criticality();
        return own == Criticality.NORMAL || !root().isStoppable()
                ? null
                : own.name().toLowerCase(Locale.ROOT);
    }

    /** Its request has committed a write, or has sent a call that is not a read. From now on it is not refused for load. */
    public final void markBegun() {
        root().begun = true;
    }

    public final boolean hasBegun() {
        return begun;
    }

    public final void servedBy(long queue) {
        servedBy |= queue;
    }

    public final boolean wasServedBy(long queue) {
        return (servedBy & queue) != 0;
    }

    /** A queue says that others like it would have to wait this long, which is too long for it. */
    public void reportBacklog(long waitNanos) {}

    /** Stops it to make room for others, as its deadline would, if the condition still holds on its event loop. */
    public final void preempt(Problem reason, BooleanSupplier condition) {
        execute(() -> {
            if (isUnanswered() && !begun && !lifecycle.hasExemptWork() && condition.getAsBoolean()) {
                expired(reason);
            }
        });
    }

    /** The span that the calling code runs in. */
    public abstract Tracing.Span span();

    /** Whether a statement that changes nothing is left out of the traces, as that of an idle job is. */
    public boolean isIdle() {
        return false;
    }

    /** Adds what a downstream should learn of this request. */
    public void passOn(MultiMap headers) {
        if (!headers.contains(Headers.REQUEST_ID)) {
            headers.set(Headers.REQUEST_ID, requestId);
        }
        String criticality = criticalityToPassOn();
        if (criticality != null && !headers.contains(Headers.CRITICALITY)) {
            headers.set(Headers.CRITICALITY, criticality);
        }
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

    /** Its event loop, for a timer that is not its own. */
    public final ScheduledExecutorService timers() {
        return loop;
    }

    public final ScheduledFuture<?> after(long nanos, Runnable action) {
        return loop.schedule(() -> execute(action), nanos, NANOSECONDS);
    }

    /** Called on the event loop when the deadline passes. It must end in {@link #stop}. */
    protected abstract void expired(Problem timeout);

    protected @Nullable String traceId() {
        return span().traceId();
    }

    /** Whether a task stops when its subscriber cancels. */
    protected boolean obeysCancel() {
        return true;
    }

    /** False for a request that no endpoint serves. */
    public boolean isOperation() {
        return true;
    }

    /** Makes this the scope of its context, on which it must be called, and starts its timer. */
    protected final void open(Stage first) {
        timeline.stage = first;
        attach();
        MDC.put("requestId", requestId);
        execute(this::arm);
    }

    /** Only makes it the scope of its context. */
    protected final void attach() {
        context.localContextData().put(KEY, this);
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

    /** Work has begun that must be told of the deadline. */
    void needsTimer() {}

    /** Takes another operation and budget, counted from the same start. */
    protected final void narrow(Operation known, Budget next) {
        boolean moved = next.millis() != budget.millis();
        operation = known;
        budget = next;
        enter(Stage.HANDLER);
        // The stage has stayed if the deadline has passed, and the timer may then have fired in vain.
        if (moved || timeline.stage != Stage.HANDLER) {
            execute(this::arm);
        }
    }

    private void arm() {
        disarm();
        if (hasDeadline() && isUnanswered() && (!timerWaits || budget.millis() < TIMER_CAN_WAIT_MS)) {
            timer = after(deadlineNanos() - System.nanoTime(), this::expireIfUnanswered);
        }
    }

    final void expireIfUnanswered() {
        if (isUnanswered() && isStoppable()) {
            expired(reasonAtExpiry());
        }
    }

    private boolean isUnanswered() {
        return lifecycle.phase().compareTo(Phase.STOPPED) < 0;
    }

    final Problem reasonAtExpiry() {
        Problem known = lifecycle.stopReason();
        return known != null ? known : own(budget.exceeded(timeline.stage));
    }

    protected final void disarm() {
        ScheduledFuture<?> set = timer;
        if (set != null) {
            set.cancel(false);
            timer = null;
        }
    }

    /** There has been a normal answer. */
    protected final void finish() {
        disarm();
        lifecycle.answered();
    }

    /** The deadline has passed, or nobody waits for the answer. */
    protected final void stop(Problem reason) {
        disarm();
        lifecycle.stop(own(reason));
    }

    protected final synchronized Map<String, Object> notes() {
        return notes;
    }

    protected final long startNanos() {
        return startNanos;
    }
}
