package dev.curfew.deadline;

import dev.curfew.problem.Problem;
import dev.curfew.telemetry.Tracing;
import io.netty.channel.EventLoop;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Work that has no caller, or must outlast its caller. Each run gets a scope of its own, whose budget is the limit of
 * the operation with the job's name. A failure is logged.
 */
@Singleton
public final class Jobs {
    private final VertxInternal vertx;
    private final Operations operations;
    private final Tracing tracing;
    private final FailureLog log;
    private final ContextInternal timers;
    private final List<EventLoop> loops = new ArrayList<>();
    private final AtomicInteger turns = new AtomicInteger();
    private volatile boolean stopping;

    Jobs(Vertx vertx, Operations operations, Tracing tracing, FailureLog log) {
        this.vertx = (VertxInternal) vertx;
        this.operations = operations;
        this.tracing = tracing;
        this.log = log;
        this.timers = this.vertx.createEventLoopContext();
        this.vertx.getEventLoopGroup().forEach(loop -> loops.add((EventLoop) loop));
    }

    /**
     * Runs the work again and again, on an event loop and in every replica, with a pause after each run. A run makes a
     * trace only if it changes a row, calls a downstream or fails.
     */
    public void every(Duration pause, String name, Supplier<Uni<?>> work) {
        inBatches(pause, name, () -> work.get().replaceWith(false));
    }

    /** Like {@link #every}, but with no pause after a run that yields true: there is more to do. */
    public void inBatches(Duration pause, String name, Supplier<Uni<Boolean>> batch) {
        repeat(pause, pause, operations.named(name), batch);
    }

    /**
     * Starts one run now, on an event loop. It goes on even if the request or job that started it ends. What is chained to
     * the result runs in that starter's scope again.
     */
    public <T> CompletionStage<T> run(String name, Supplier<Uni<T>> work) {
        var run = new Run<T>(operations.named(name), false);
        return backInThisScope(run.start(work));
    }

    /** Like {@link #run}, on a worker thread and with a request context, for code that blocks. */
    public <T> CompletionStage<T> runBlocking(String name, Callable<T> work) {
        var run = new Run<T>(operations.named(name), false);
        return backInThisScope(run.startBlocking(work));
    }

    private static <T> CompletionStage<T> backInThisScope(CompletionStage<T> result) {
        Scope starter = Scope.find();
        return starter == null || !starter.context().isEventLoopContext()
                ? result
                : Future.fromCompletionStage(result, starter.context()).toCompletionStage();
    }

    /** Call it at start for a job that is only run later, so that settings may name it. */
    public void declare(String name) {
        operations.named(name);
    }

    /** Gives one task that was started outside any scope the default limit. Its failure is its subscriber's to log. */
    <T> Uni<T> alone(Uni<T> task) {
        return Uni.createFrom().emitter(out -> {
            Context home = Vertx.currentContext();
            var run = new Run<T>(operations.none(), true);
            run.logged = false;

            var result = home == null
                    ? Future.fromCompletionStage(run.start(() -> task))
                    : Future.fromCompletionStage(run.start(() -> task), home);
            out.onTermination(() -> run.context().runOnContext(later -> run.cancel()));
            result.onComplete(out::complete, out::fail);
        });
    }

    /** The loops take turns, but not Vert.x's: one taken while the server starts could leave a loop with no listener. */
    private Context newContext() {
        EventLoop loop = loops.get(Math.floorMod(turns.getAndIncrement(), loops.size()));
        return vertx.createEventLoopContext(loop, null, Thread.currentThread().getContextClassLoader())
                .duplicate();
    }

    private void repeat(Duration wait, Duration pause, Operation operation, Supplier<Uni<Boolean>> batch) {
        timers.setTimer(Math.max(1, wait.toMillis()), timer -> {
            if (!stopping) {
                new Run<Boolean>(operation, true)
                        .start(batch)
                        .whenComplete((more, failure) ->
                                repeat(Boolean.TRUE.equals(more) ? Duration.ZERO : pause, pause, operation, batch));
            }
        });
    }

    void stop(@Observes @Priority(0) ShutdownEvent shutdown) {
        stopping = true;
    }

    private final class Run<T> extends Scope {
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final boolean mayBeIdle;
        private boolean logged = true;
        private boolean ended;
        private @Nullable Cancellable subscription;
        private volatile Tracing.@Nullable Span root;

        Run(Operation operation, boolean mayBeIdle) {
            super(newContext(), operation, new Budget(operation.limitMs(), false), Headers.requestId(null));
            this.mayBeIdle = mayBeIdle;
        }

        CompletionStage<T> start(Supplier<Uni<T>> work) {
            return begin(() -> subscription = cancelIfStuck(Uni.createFrom().<T>deferred(work::get))
                    .subscribe()
                    .with(item -> returned(item, null), failure -> returned(null, failure)));
        }

        CompletionStage<T> startBlocking(Callable<T> work) {
            Callable<T> withRequestContext = () -> {
                var request = Arc.container().requestContext();
                request.activate();
                lifecycle().methodBegins();
                try {
                    return work.call();
                } finally {
                    lifecycle().methodReturned();
                    request.terminate();
                }
            };
            return begin(() -> context()
                    .executeBlocking(withRequestContext, false)
                    .onComplete(item -> returned(item, null), failure -> returned(null, failure)));
        }

        private CompletionStage<T> begin(Runnable work) {
            context().runOnContext(now -> {
                VertxContextSafetyToggle.setCurrentContextSafe(true);
                open(Stage.HANDLER);
                if (!mayBeIdle) {
                    span().makeCurrent();
                }
                work.run();
            });
            return result;
        }

        private void cancel() {
            if (!ended && subscription != null) {
                subscription.cancel();
                returned(null, OVER);
            }
        }

        private void returned(@Nullable T item, @Nullable Throwable failure) {
            lifecycle().methodEnded();
            execute(() -> end(item, failure));
        }

        private void end(@Nullable T item, @Nullable Throwable failure) {
            if (ended) {
                return;
            }
            ended = true;
            if (failure == null) {
                if (!isIdle()) {
                    span().end(null);
                }
                finish();
                result.complete(item);
                return;
            }
            Problem problem = failure instanceof Problem known ? known : Stops.causeOf(failure);
            String code = problem == null ? "internal-error" : problem.code();
            span().end(code);
            if (logged && !stopping) {
                log.log(
                        Logger.Level.WARN,
                        this,
                        code,
                        () -> problem == null ? code : problem.summary(),
                        problem == null ? failure : null);
            }
            Problem ours = explain(failure);
            if (ours != null && Stops.isStopOrOverload(ours)) {
                stop(ours);
            } else {
                finish();
            }
            // It is the starter's own work, so the starter may be answered with it.
            result.completeExceptionally(
                    failure instanceof Problem own && mayAnswerWith(own) ? own.ownedBy(null) : failure);
        }

        @Override
        protected void expired(Problem timeout) {
            end(null, timeout);
        }

        @Override
        public synchronized Tracing.Span span() {
            Tracing.Span known = root;
            if (known == null) {
                known = tracing.newTrace(operation().name(), startNanos());
                root = operation().hasLimit() ? known.with(Tracing.BUDGET, budget().millis()) : known;
            }
            return known;
        }

        @Override
        public boolean isIdle() {
            return root == null;
        }

        @Override
        public boolean isJob() {
            return logged;
        }
    }
}
