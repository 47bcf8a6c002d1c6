package dev.curfew.internal.scope;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.problem.Problem;
import io.vertx.core.MultiMap;
import io.vertx.core.impl.ContextInternal;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A part of a request that the request's stop does not reach. Shared work, which other callers may be
 * waiting for, has the operation's limit, counted afresh. Any other has no deadline.
 *
 * <p>It runs on a Vert.x context of its own, which differs from the request's in nothing but the scope.
 */
public final class ExemptScope extends AbstractScope {
    /** Blocking work, with the exception that it may throw. */
    public interface Block<T, E extends Exception> {
        T run() throws E;
    }

    private final AbstractScope parent;
    private final boolean shared;
    private final AtomicBoolean ended = new AtomicBoolean();

    private ExemptScope(AbstractScope parent, ContextInternal context, boolean shared) {
        super(
                context,
                parent.operation(),
                new Budget(shared ? parent.operation().limitMs() : Budget.NONE, false),
                parent.requestId());
        this.parent = parent;
        this.shared = shared;
    }

    /** Runs the block on this thread. Shared work that another caller's stop has failed is tried again. */
    public static <T, E extends Exception> T call(boolean shared, Block<T, E> block) throws E {
        var retrial = new SharedWorkRetry();
        while (true) {
            ExemptScope exempt = begin(shared);
            try {
                return exempt == null ? block.run() : exempt.within(block);
            } catch (Exception failure) {
                if (!shared || !retrial.isDue(failure, find())) {
                    throw failure;
                }
                checkBeforeAnotherTry();
            } finally {
                if (exempt != null) {
                    exempt.end();
                }
            }
        }
    }

    /** A caller that has been stopped itself has no use for the result. */
    static void checkBeforeAnotherTry() {
        Problem reason = StopToken.reportFailure(StopToken.current());
        if (reason != null) {
            throw reason;
        }
    }

    /** Null if the calling code has nothing to be exempt from. Otherwise it must be {@link #end}ed. */
    static @Nullable ExemptScope begin(boolean shared) {
        AbstractScope parent = find();
        if (parent == null || parent.token() == null) {
            return null;
        }
        ContextInternal outer = ContextInternal.current();
        ContextInternal inner = outer.duplicate();
        var exempt = new ExemptScope(parent, inner, shared);
        Contexts.overlay(inner, outer, exempt);
        parent.lifecycle().beginExemptWork();
        return exempt;
    }

    <T, E extends Exception> T within(Block<T, E> block) throws E {
        var inner = (ContextInternal) context();
        ContextInternal outer = inner.beginDispatch();
        lifecycle().methodBegins();
        try {
            return block.run();
        } finally {
            lifecycle().methodReturned();
            inner.endDispatch(outer);
        }
    }

    void end() {
        if (ended.compareAndSet(false, true)) {
            finish();
            lifecycle().methodEnded();
            parent.lifecycle().endExemptWork();
        }
    }

    /** Whether a cancel that comes now may be a stop's doing. */
    boolean isParentStopping() {
        Phase phase = parent.lifecycle().phase();
        return parent.lifecycle().stopReason() != null || phase == Phase.WINDING_DOWN;
    }

    /** Most shared work is a hit in a cache, and needs none. */
    @Override
    void needsTimer() {
        execute(this::startTimer);
    }

    @Override
    protected void expired(Problem timeout) {
        stop(timeout);
    }

    @Override
    public boolean isExempt() {
        return !ended.get();
    }

    /** A loader's reads are no part of the write that asks for them. */
    @Override
    boolean isKeyed() {
        return super.isKeyed() || (!shared && parent.isKeyed());
    }

    @Override
    public AbstractScope root() {
        return parent.root();
    }

    @Override
    public void enter(Stage next) {
        super.enter(next);
        parent.enter(next);
    }

    @Override
    public Problem own(Problem reason) {
        return parent.own(reason);
    }

    @Override
    public boolean mayAnswerWith(Problem problem) {
        return parent.mayAnswerWith(problem);
    }

    @Override
    public String caller() {
        return parent.caller();
    }

    @Override
    public String target() {
        return parent.target();
    }

    @Override
    public boolean isJob() {
        return parent.isJob();
    }

    @Override
    public @Nullable Object owner() {
        return parent.owner();
    }

    @Override
    public Tracing.Span span() {
        return parent.span();
    }

    @Override
    public boolean isIdle() {
        return parent.isIdle();
    }

    @Override
    public void passOn(MultiMap headers) {
        parent.passOn(headers);
    }
}
