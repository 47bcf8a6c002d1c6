package dev.curfew.deadline;

import static java.util.Objects.requireNonNull;

import dev.curfew.problem.Problem;
import io.quarkus.arc.Arc;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import io.vertx.core.Context;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous work that ends with its scope: a query, a call, the reading of a body. Extend it to bring another kind
 * of client under the deadline, unless that has a {@code Uni} already, for which {@link Scope#bound} is enough.
 *
 * <p>{@link #start}, {@link #abort} and the result all run on the scope's event loop, which settles their races.
 */
public abstract class Task<T> implements UniSubscription, Scope.Listener {
    protected final Scope scope = Scope.current();

    private @Nullable UniSubscriber<? super T> subscriber;
    private boolean started;
    private boolean done;

    /**
     * Makes and starts a task for each subscriber, in the subscriber's scope. Outside a request or job, it gets a scope
     * of its own with the default limit.
     */
    public static <T> Uni<T> uni(Supplier<? extends Task<T>> tasks) {
        return new AbstractUni<T>() {
            @Override
            public void subscribe(UniSubscriber<? super T> subscriber) {
                Scope known = Scope.find();
                if (known == null || !known.isOperation()) {
                    AbstractUni.subscribe(
                            Arc.container().instance(Jobs.class).get().alone(this), subscriber);
                    return;
                }
                Task<T> task;
                try {
                    task = tasks.get();
                } catch (RuntimeException e) {
                    AbstractUni.subscribe(Uni.createFrom().<T>failure(e), subscriber);
                    return;
                }
                task.subscriber = subscriber;
                subscriber.onSubscribe(task);
                task.scope.execute(task::begin);
            }
        };
    }

    /** Begins the work, which must end in {@link #succeed} or {@link #fail} unless it is aborted. */
    protected abstract void start();

    /** Stops the work, because its scope has ended or its subscriber has cancelled. */
    protected abstract void abort();

    /** May be called from any thread. Ignored after an abort. */
    protected final void succeed(@Nullable T result) {
        scope.execute(() -> {
            if (finish()) {
                requireNonNull(subscriber).onItem(result);
            }
        });
    }

    /** May be called from any thread. Ignored after an abort. */
    protected final void fail(Throwable failure) {
        scope.execute(() -> {
            // Past the deadline, whatever else went wrong, it is the time that ran out.
            Problem over = reasonToStop();
            if (finish()) {
                requireNonNull(subscriber).onFailure(over == null ? failure : over);
            }
        });
    }

    @Override
    public final void cancel() {
        scope.execute(() -> {
            if (started && !done && scope.obeysCancel()) {
                abort();
            }
            finish();
        });
    }

    @Override
    public final void stop(Problem reason) {
        if (!done && reasonToStop() != null) {
            abort();
            fail(reason);
        }
    }

    /** Why the work must stop, or null. */
    protected @Nullable Problem reasonToStop() {
        return scope.reasonToStop();
    }

    /** Names the stage that a 504 would give from now on. */
    protected final void enter(Stage stage) {
        scope.enter(stage);
    }

    /** {@link Long#MAX_VALUE} if there is no deadline. */
    protected final long millisLeft() {
        return scope.millisLeft();
    }

    protected final long deadlineNanos() {
        return scope.deadlineNanos();
    }

    /** Runs the action on the scope's event loop, unless the result is cancelled first. */
    protected final ScheduledFuture<?> after(long nanos, Runnable action) {
        return scope.after(nanos, action);
    }

    protected final Context context() {
        return scope.context();
    }

    private void begin() {
        if (scope.reasonToStop() != null || (!done && !scope.listen(this))) {
            // In a later turn, so that code which retries at once cannot keep the event loop from cancelling it.
            scope.context().runOnContext(later -> fail(Scope.OVER));
        } else if (!done) {
            started = true;
            try {
                start();
            } catch (RuntimeException e) {
                fail(e);
            }
        }
    }

    private boolean finish() {
        if (done) {
            return false;
        }
        done = true;
        scope.forget(this);
        if (started) {
            scope.enter(Stage.HANDLER);
        }
        return true;
    }
}
