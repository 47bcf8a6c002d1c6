package dev.curfew.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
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
 * Asynchronous work of our own that a stop fails: a query, a transaction, a call. The public {@link Task} is built on it.
 *
 * <p>{@link #start}, {@link #abort} and the result all run on the scope's event loop, which settles their races.
 */
public abstract class StoppableTask<T> implements UniSubscription, StopToken.Listener {
    protected final AbstractScope scope = AbstractScope.current();

    /** Null if there is no deadline. */
    protected final @Nullable StopToken token = scope.token();

    private @Nullable UniSubscriber<? super T> subscriber;
    private boolean awaited;
    private boolean started;
    private boolean done;

    /** See {@link Task#uni}. */
    public static <T> Uni<T> uni(Supplier<? extends StoppableTask<T>> tasks) {
        return new AbstractUni<T>() {
            @Override
            public void subscribe(UniSubscriber<? super T> subscriber) {
                AbstractScope known = AbstractScope.find();
                if (known == null || !known.isOperation() || known.hasLapsed()) {
                    AbstractUni.subscribe(
                            Arc.container().instance(JobRunner.class).get().alone(this), subscriber);
                    return;
                }
                StoppableTask<T> task;
                try {
                    task = tasks.get();
                } catch (RuntimeException e) {
                    AbstractUni.subscribe(Uni.createFrom().<T>failure(e), subscriber);
                    return;
                }
                task.subscriber = subscriber;
                task.setAwaited(true);
                subscriber.onSubscribe(task);
                task.scope.execute(task::begin);
            }
        };
    }

    /** Begins the work, which must end in {@link #succeed} or {@link #fail} unless it is aborted. */
    protected abstract void start();

    /** Stops the work, because its scope has been stopped or its subscriber has cancelled. */
    protected abstract void abort();

    /** At a stop, aborts and fails. Override it for work that stops by itself, and may yet turn out to have succeeded. */
    protected void interrupt(Problem reason) {
        abort();
        fail(reason);
    }

    /** May be called from any thread. Ignored after an abort. */
    public final void succeed(@Nullable T result) {
        scope.execute(() -> {
            if (finish()) {
                requireNonNull(subscriber).onItem(result);
            }
        });
    }

    /** May be called from any thread. Ignored after an abort. */
    public final void fail(Throwable failure) {
        scope.execute(() -> {
            // Past the deadline, whatever else went wrong, it is the time that ran out.
            Problem over = done ? null : StopToken.reportFailure(token);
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
    public final void onStop(Problem reason) {
        if (!done) {
            interrupt(reason);
        }
    }

    /** Why the work must stop, or null. */
    protected final @Nullable Problem reasonToStop() {
        return StopToken.reasonToStop(token);
    }

    /** Pass false while the task only waits for the application's own code, which a stop must then cancel. */
    protected final void setAwaited(boolean now) {
        if (now && !awaited && !done) {
            awaited = true;
            scope.lifecycle().beginWait();
        } else if (!now && awaited) {
            awaited = false;
            scope.lifecycle().endWait();
        }
    }

    /** Names the stage that a 504 would give from now on. */
    public final void enter(Stage stage) {
        scope.enter(stage);
    }

    /** {@link Long#MAX_VALUE} if there is no deadline. */
    public final long millisLeft() {
        return StopToken.millisLeft(token);
    }

    /** Runs the action on the scope's event loop, unless the result is cancelled first. */
    public final ScheduledFuture<?> after(long nanos, Runnable action) {
        return scope.after(nanos, action);
    }

    public final Context context() {
        return scope.context();
    }

    private void begin() {
        if (reasonToStop() != null) {
            // In a later turn, so that code which retries at once cannot keep the event loop from cancelling it.
            scope.context().runOnContext(later -> fail(Stops.CALLER_GONE));
        } else if (!done) {
            started = true;
            if (token != null) {
                token.listen(this);
            }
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
        setAwaited(false);
        if (token != null) {
            token.forget(this);
        }
        if (started) {
            scope.enter(Stage.HANDLER);
        }
        return true;
    }
}
