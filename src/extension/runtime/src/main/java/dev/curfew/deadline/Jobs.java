package dev.curfew.deadline;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Work that has no caller, or must outlast its caller. Each run gets a scope of its own, whose budget is the limit of
 * the operation with the job's name. That name also labels its meters, so it should be a constant. A failure is logged.
 */
public interface Jobs {
    /**
     * Runs the work again and again, on an event loop and in every replica, with a pause after each run. A run makes a
     * trace only if it changes a row, calls a downstream or fails.
     */
    void every(Duration pause, String name, Supplier<Uni<?>> work);

    /** Like {@link #every}, but with no pause after a run that yields true: there is more to do. */
    void inBatches(Duration pause, String name, Supplier<Uni<Boolean>> batch);

    /**
     * Starts one run now, on an event loop. It keeps the request id of the request or job that starts it, and goes on
     * even if that ends. What is chained to the result runs in the starter's scope again.
     */
    <T> CompletionStage<T> run(String name, Supplier<Uni<T>> work);

    /** Like {@link #run}, on a worker thread and with a request context, for code that blocks. */
    <T> CompletionStage<T> runBlocking(String name, Callable<T> work);

    /** Call it at start for a job that is only run later, so that settings may name it. */
    void declare(String name);
}
