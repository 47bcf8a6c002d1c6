package dev.curfew.internal.http;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.overload.Allocator;
import dev.curfew.internal.overload.Borrower;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Contexts;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.ExecutorRecorder;
import io.quarkus.runtime.ThreadPoolConfig;
import jakarta.inject.Singleton;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jspecify.annotations.Nullable;

/** Stands before Quarkus's worker pool, which serves in order: under overload each request would get its thread just too late. */
@Singleton
public final class WorkerQueue {
    private final Allocator<Object> threads;
    private final Operations operations;
    private final boolean poolRefuses;

    WorkerQueue(ThreadPoolConfig pool, Operations operations, Meters meters) {
        this.threads = Allocator.ofPermits(
                Allocator.Resource.WORKERS, "default", ExecutorRecorder.getMaxSize(pool), meters, System::nanoTime);
        this.operations = operations;
        this.poolRefuses = pool.queueSize().isPresent();
    }

    /** The build has Quarkus REST call this where it would move a request to a worker thread or a virtual one. */
    public static void resume(ResteasyReactiveRequestContext rest, Executor pool) {
        HttpScope scope = HttpScope.ofThisRequest();
        WorkerQueue queue =
                scope == null || !pool.equals(ExecutorRecorder.getCurrent()) ? null : scope.workersToWaitFor();
        boolean waits = scope != null
                && queue != null
                && (scope.token() != null || (queue.operations.areRanked() && !queue.poolRefuses));
        rest.resume(scope != null && queue != null && waits ? queue.new Waiter(scope, rest, pool) : pool);
    }

    /** Quarkus keeps the executor for the request's later steps, which go straight to the pool. */
    private final class Waiter extends Borrower<Object> implements Executor, StopToken.Listener {
        private final HttpScope request;
        private final @Nullable StopToken token;
        private final ResteasyReactiveRequestContext rest;
        private final Executor pool;
        private volatile @Nullable Runnable step;

        Waiter(HttpScope request, ResteasyReactiveRequestContext rest, Executor pool) {
            super(threads, request, request.token(), 0);
            this.request = request;
            this.token = request.token();
            this.rest = rest;
            this.pool = pool;
        }

        @Override
        public void execute(Runnable next) {
            if (step != null) {
                pool.execute(next);
                return;
            }
            step = next;
            if (!threads.borrow(this) && token != null) {
                request.enter(Stage.QUEUE);
                token.listen(this);
            }
        }

        @Override
        protected void lend(Object permit) {
            Runnable work = () -> {
                try {
                    requireNonNull(step).run();
                } finally {
                    threads.giveBack(this, permit, request.lifecycle().stopReason() != null);
                }
            };
            try {
                Contexts.resume(request.context(), () -> pool.execute(work)); // The pool takes the context along.
            } catch (RejectedExecutionException full) {
                threads.giveBack(this, permit, true);
                request.refuse(Budget.overloaded("workers"), null);
                request.execute(this::close);
            }
        }

        @Override
        protected void refuse(Throwable reason) {
            request.refuse((Problem) reason, null);
            request.execute(this::close);
        }

        @Override
        public void onStop(Problem reason) {
            if (threads.withdraw(this)) {
                close();
            }
        }

        /** The method has not been called, so this only ends the request's context. */
        private void close() {
            MethodHooks.skipTheRest(rest);
            requireNonNull(step).run();
        }
    }
}
