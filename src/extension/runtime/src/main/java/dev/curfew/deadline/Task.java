package dev.curfew.deadline;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import io.vertx.core.impl.ContextInternal;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous work that ends with its scope: a query, a call, the reading of a body. Extend it to bring another kind
 * of client under the deadline.
 *
 * <p>{@link #start}, {@link #abort} and the result all run on the scope's event loop, which settles their races.
 */
public abstract class Task<T> implements UniSubscription {
    protected final Scope scope = Scope.current();
    private @Nullable UniSubscriber<? super T> subscriber;
    private boolean done;

    /** Makes and starts a task for each subscriber, in the subscriber's scope. Fails if there is none. */
    public static <T> Uni<T> uni(Supplier<? extends Task<T>> tasks) {
        return new AbstractUni<T>() {
            @Override
            public void subscribe(UniSubscriber<? super T> subscriber) {
                Task<T> task;
                try {
                    task = tasks.get();
                } catch (RuntimeException e) {
                    Uni.createFrom().<T>failure(e).subscribe().withSubscriber(subscriber);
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
                Objects.requireNonNull(subscriber).onItem(result);
            }
        });
    }

    /** May be called from any thread. Ignored after an abort. */
    protected final void fail(Throwable failure) {
        scope.execute(() -> {
            // Past the deadline, whatever else went wrong, it is the time that ran out.
            Problem over = scope.reasonToStop();
            if (finish()) {
                Objects.requireNonNull(subscriber).onFailure(over == null ? failure : over);
            }
        });
    }

    @Override
    public final void cancel() {
        scope.execute(() -> {
            if (scope.tasks().contains(this)) {
                abort();
            }
            finish();
        });
    }

    protected final void enter(Stage stage) {
        scope.enter(stage);
    }

    protected final long millisLeft() {
        return scope.millisLeft();
    }

    protected final long deadlineNanos() {
        return scope.deadlineNanos();
    }

    /** Call it just before sending anything that may change data, and send nothing if it returns false. */
    protected final boolean mayWrite() {
        return scope.beginWrite();
    }

    protected final Future<?> after(long nanos, Runnable action) {
        return scope.after(nanos, action);
    }

    protected final ContextInternal context() {
        return scope.context();
    }

    final void stop(Problem reason) {
        abort();
        fail(reason);
    }

    private void begin() {
        Problem reason = scope.reasonToStop();
        if (reason != null) {
            fail(reason);
        } else if (!done) {
            scope.tasks().add(this);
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
        if (scope.tasks().remove(this) && scope.tasks().isEmpty() && scope.millisLeft() > 0) {
            scope.enter(Stage.HANDLER);
        }
        return true;
    }
}
