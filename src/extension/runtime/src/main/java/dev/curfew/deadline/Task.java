package dev.curfew.deadline;

import dev.curfew.internal.scope.StoppableTask;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous work that a stop aborts. Extend it to bring another kind of client under the deadline, unless that has a
 * {@code Uni} already, for which {@link Scope#bound} is enough.
 *
 * <p>{@link #start}, {@link #abort} and the result all run on the scope's event loop, so they need no lock.
 */
public abstract class Task<T> {
    protected final Scope scope = Scope.current();

    private final StoppableTask<T> running = new StoppableTask<>() {
        @Override
        protected void start() {
            Task.this.start();
        }

        @Override
        protected void abort() {
            Task.this.abort();
        }
    };

    protected Task() {}

    /**
     * Makes and starts a task for each subscriber, in the subscriber's scope. Outside a request or job, and after its
     * end, it gets a scope of its own with the default limit.
     */
    public static <T> Uni<T> uni(Supplier<? extends Task<T>> tasks) {
        return StoppableTask.uni(() -> {
            Task<T> task = tasks.get();
            return task.running;
        });
    }

    /** Begins the work, which must end in {@link #succeed} or {@link #fail} unless it is aborted. */
    protected abstract void start();

    /** Stops the work, because its scope has been stopped or its subscriber has cancelled. */
    protected abstract void abort();

    /** May be called from any thread. Ignored after an abort. */
    protected final void succeed(@Nullable T result) {
        running.succeed(result);
    }

    /** May be called from any thread. Ignored after an abort. */
    protected final void fail(Throwable failure) {
        running.fail(failure);
    }

    /** The time to give the client, if it takes a timeout. {@link Long#MAX_VALUE} if there is no deadline. */
    protected final long millisLeft() {
        return running.millisLeft();
    }

    /** Names the stage that a 504 would give from now on. */
    protected final void enter(Stage stage) {
        running.enter(stage);
    }

    /** Runs the action on the scope's event loop, unless the result is cancelled first. */
    protected final ScheduledFuture<?> after(long nanos, Runnable action) {
        return running.after(nanos, action);
    }

    /** The scope's Vert.x context. */
    protected final Context context() {
        return running.context();
    }
}
