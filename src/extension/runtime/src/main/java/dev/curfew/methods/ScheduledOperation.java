package dev.curfew.methods;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Scope;
import dev.curfew.inbound.Endpoints;
import dev.curfew.telemetry.Tracing;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Makes each run of a scheduled method one of an operation. It has a deadline only with a p99 of its own. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface ScheduledOperation {
    @Nonbinding
    String value() default "";

    /** Outside the method's transaction. */
    @ScheduledOperation
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE)
    class Runs {

        private final Endpoints endpoints;
        private final Tracing tracing;
        private final FailureLog log;

        Runs(Endpoints endpoints, Tracing tracing, FailureLog log) {
            this.endpoints = endpoints;
            this.tracing = tracing;
            this.log = log;
        }

        @AroundInvoke
        @Nullable
        Object run(InvocationContext call) throws Exception {
            if (Scope.find() != null || !VertxContext.isOnDuplicatedContext()) {
                return call.proceed(); // Called by other code, and not by the scheduler.
            }
            String name = call.getInterceptorBinding(ScheduledOperation.class).value();
            var run = new ScheduledRun(requireNonNull(endpoints.served(name)), tracing, log);
            Object result;
            try {
                result = call.proceed();
            } catch (Exception e) {
                if (run.end(e)) {
                    throw e;
                }
                return call.getMethod().getReturnType() == Uni.class
                        ? Uni.createFrom().voidItem()
                        : call.getMethod().getReturnType() == void.class
                                ? null
                                : CompletableFuture.completedStage(null);
            }
            if (result instanceof Uni<?> uni) {
                return run.watch(uni);
            } else if (result instanceof CompletionStage<?> stage) {
                return run.watch(Uni.createFrom().completionStage(stage)).subscribeAsCompletionStage();
            }
            run.end(null);
            return result;
        }
    }
}
