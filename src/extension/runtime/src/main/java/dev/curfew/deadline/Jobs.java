package dev.curfew.deadline;

import dev.curfew.problem.Problem;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Background work. Each run gets a scope of its own, whose budget is the limit of the operation with the job's name.
 * The work runs on an event loop, in every replica. A failure is logged, and the next run takes place all the same.
 */
@Singleton
public final class Jobs {
    private final VertxInternal vertx;
    private final Operations operations;
    private final Tracing tracing;
    private final FailureLog log;
    private final ContextInternal timers;
    private volatile boolean stopping;

    Jobs(Vertx vertx, Operations operations, Tracing tracing, FailureLog log) {
        this.vertx = (VertxInternal) vertx;
        this.operations = operations;
        this.tracing = tracing;
        this.log = log;
        this.timers = this.vertx.createEventLoopContext();
    }

    /** Runs the work again and again, with a pause after each run. */
    public void every(Duration pause, String name, Supplier<Uni<?>> work) {
        inBatches(pause, name, () -> work.get().replaceWith(false));
    }

    /** Like {@link #every}, but with no pause after a run that yields true: there is more to do. */
    public void inBatches(Duration pause, String name, Supplier<Uni<Boolean>> batch) {
        operations.named(name);
        repeat(pause, pause, name, batch);
    }

    /** Starts one run now. It goes on even if the request or job that started it ends. */
    public <T> CompletionStage<T> run(String name, Supplier<Uni<T>> work) {
        var run = new Run<T>(vertx.createEventLoopContext().duplicate(), operations.named(name));
        run.execute(() -> run.start(work));
        return run.result;
    }

    private void repeat(Duration wait, Duration pause, String name, Supplier<Uni<Boolean>> batch) {
        timers.setTimer(Math.max(1, wait.toMillis()), timer -> {
            if (!stopping) {
                run(name, batch)
                        .whenComplete((more, failure) ->
                                repeat(Boolean.TRUE.equals(more) ? Duration.ZERO : pause, pause, name, batch));
            }
        });
    }

    void stop(@Observes ShutdownEvent shutdown) {
        stopping = true;
    }

    private final class Run<T> extends Scope {
        private final CompletableFuture<T> result = new CompletableFuture<>();

        Run(ContextInternal context, Operation operation) {
            super(context, operation, Budget.NO_OFFER, RequestIds.accept(null), tracing.ofJob(operation.name()));
        }

        void start(Supplier<Uni<T>> work) {
            VertxContextSafetyToggle.setCurrentContextSafe(true);
            open(Stage.HANDLER);
            Uni.createFrom().deferred(work::get).subscribe().with(this::succeeded, this::failed);
        }

        private void succeeded(T item) {
            if (result.complete(item)) {
                trace().end(operation().name(), budget().millis(), null);
                close(OVER);
            }
        }

        private void failed(Throwable failure) {
            if (result.completeExceptionally(failure)) {
                String code = failure instanceof Problem problem ? problem.code() : "internal-error";
                trace().end(operation().name(), budget().millis(), code);
                if (!stopping) {
                    log.log(Logger.Level.WARN, this, code, () -> code, failure instanceof Problem ? null : failure);
                }
                close(OVER);
            }
        }

        @Override
        protected void expired(Problem timeout) {
            failed(timeout);
        }

        @Override
        public boolean isJob() {
            return true;
        }

        @Override
        public String caller() {
            throw new IllegalStateException("A job has no caller.");
        }

        @Override
        public String target() {
            throw new IllegalStateException("A job has no request.");
        }
    }
}
