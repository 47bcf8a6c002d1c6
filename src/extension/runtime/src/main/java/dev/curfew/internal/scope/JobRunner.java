package dev.curfew.internal.scope;

import dev.curfew.deadline.Jobs;
import dev.curfew.internal.telemetry.Tracing;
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
import jakarta.annotation.PreDestroy;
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
import org.jspecify.annotations.Nullable;

/** Starts background runs, each in a {@link JobScope}. */
@Singleton
public final class JobRunner implements Jobs {
    final Operations operations;
    final Tracing tracing;
    final FailureLog log;

    private final VertxInternal vertx;
    private final ContextInternal timers;
    private final List<EventLoop> loops = new ArrayList<>();
    private final AtomicInteger turns = new AtomicInteger();
    private volatile boolean shuttingDown;

    JobRunner(Vertx vertx, Operations operations, Tracing tracing, FailureLog log) {
        this.vertx = (VertxInternal) vertx;
        this.operations = operations;
        this.tracing = tracing;
        this.log = log;
        this.timers = this.vertx.createEventLoopContext();
        this.vertx.getEventLoopGroup().forEach(loop -> loops.add((EventLoop) loop));
    }

    @Override
    public void every(Duration pause, String name, Supplier<Uni<?>> work) {
        inBatches(pause, name, () -> work.get().replaceWith(false));
    }

    @Override
    public void inBatches(Duration pause, String name, Supplier<Uni<Boolean>> batch) {
        declare(name);
        repeat(pause, pause, name, batch);
    }

    @Override
    public <T> CompletionStage<T> run(String name, Supplier<Uni<T>> work) {
        return backInThisScope(new Run<T>(JobScope.Kind.ONCE, operations.named(name)).start(work));
    }

    @Override
    public <T> CompletionStage<T> runBlocking(String name, Callable<T> work) {
        return backInThisScope(new Run<T>(JobScope.Kind.ONCE, operations.named(name)).startBlocking(work));
    }

    @Override
    public void declare(String name) {
        operations.named(name);
    }

    /** Opens the scope of a scheduled method, on the context that the scheduler has made for it. */
    public JobScope beginScheduled(String name) {
        var scope = new JobScope(this, JobScope.Kind.SCHEDULED, Vertx.currentContext(), operations.named(name), null);
        scope.begin(timeout -> {});
        return scope;
    }

    /** Gives one task that was started outside any scope the default limit. */
    <T> Uni<T> alone(Uni<T> task) {
        return Uni.createFrom().emitter(out -> {
            Context home = Vertx.currentContext();
            var run = new Run<T>(JobScope.Kind.LONE_TASK, operations.none());
            var result = home == null
                    ? Future.fromCompletionStage(run.start(() -> task))
                    : Future.fromCompletionStage(run.start(() -> task), home);
            out.onTermination(() -> run.scope.context().runOnContext(later -> run.cancel()));
            result.onComplete(out::complete, out::fail);
        });
    }

    private static <T> CompletionStage<T> backInThisScope(CompletionStage<T> result) {
        AbstractScope starter = AbstractScope.find();
        return starter == null || !starter.context().isEventLoopContext()
                ? result
                : Future.fromCompletionStage(result, starter.context()).toCompletionStage();
    }

    /** The loops take turns, but not Vert.x's: one taken while the server starts could leave a loop with no listener. */
    private Context newContext() {
        EventLoop loop = loops.get(Math.floorMod(turns.getAndIncrement(), loops.size()));
        return vertx.createEventLoopContext(loop, null, Thread.currentThread().getContextClassLoader())
                .duplicate();
    }

    private void repeat(Duration wait, Duration pause, String name, Supplier<Uni<Boolean>> batch) {
        timers.setTimer(Math.max(1, wait.toMillis()), timer -> {
            if (!shuttingDown) {
                new Run<Boolean>(JobScope.Kind.REPEATED, operations.named(name))
                        .start(batch)
                        .whenComplete((more, failure) ->
                                repeat(Boolean.TRUE.equals(more) ? Duration.ZERO : pause, pause, name, batch));
            }
        });
    }

    boolean isShuttingDown() {
        return shuttingDown;
    }

    void stop(@Observes @Priority(0) ShutdownEvent shutdown) {
        stop();
    }

    /** A start that fails has no shutdown, and in dev mode Vert.x outlives it. */
    @PreDestroy
    void stop() {
        shuttingDown = true;
    }

    /** One run on a context of its own. Its result comes at its limit at the latest. */
    private final class Run<T> {
        final JobScope scope;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private @Nullable Cancellable subscription;

        Run(JobScope.Kind kind, Operation operation) {
            AbstractScope starter = AbstractScope.find();
            scope = new JobScope(
                    JobRunner.this, kind, newContext(), operation, starter == null ? null : starter.requestId());
        }

        CompletionStage<T> start(Supplier<Uni<T>> work) {
            return begin(() ->
                    subscription = scope.cancelIfStuck(Uni.createFrom().<T>deferred(work::get))
                            .subscribe()
                            .with(item -> returned(item, null), failure -> returned(null, failure)));
        }

        CompletionStage<T> startBlocking(Callable<T> work) {
            Callable<T> withRequestContext = () -> {
                var request = Arc.container().requestContext();
                request.activate();
                scope.lifecycle().methodBegins();
                try {
                    return work.call();
                } finally {
                    scope.lifecycle().methodReturned();
                    request.terminate();
                }
            };
            return begin(() -> scope.context()
                    .executeBlocking(withRequestContext, false)
                    .onComplete(item -> returned(item, null), failure -> returned(null, failure)));
        }

        private CompletionStage<T> begin(Runnable work) {
            scope.context().runOnContext(now -> {
                VertxContextSafetyToggle.setCurrentContextSafe(true);
                scope.begin(this::fail);
                work.run();
            });
            return result;
        }

        void cancel() {
            if (!result.isDone() && subscription != null) {
                subscription.cancel();
                returned(null, Stops.CALLER_GONE);
            }
        }

        private void returned(@Nullable T item, @Nullable Throwable failure) {
            scope.execute(() -> {
                scope.end(failure);
                if (failure == null) {
                    result.complete(item);
                } else {
                    fail(failure);
                }
            });
        }

        /** It is the starter's own work, so the starter may be answered with its stop. */
        private void fail(Throwable failure) {
            result.completeExceptionally(
                    failure instanceof OwnedProblem own && scope.mayAnswerWith(own) ? own.original : failure);
        }
    }
}
