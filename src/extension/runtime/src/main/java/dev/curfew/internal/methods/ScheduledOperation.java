package dev.curfew.internal.methods;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.JobRunner;
import dev.curfew.internal.scope.JobScope;
import io.quarkus.arc.Arc;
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
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Makes each run of a scheduled method one of an operation. It has a deadline only with a limit of its own. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface ScheduledOperation {
    @Nonbinding
    String value() default "";

    /** Outside the method's transaction. It injects nothing, since for a static method it is made before there are settings. */
    @ScheduledOperation
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE - 20)
    class Runs {
        @AroundInvoke
        @Nullable
        Object run(InvocationContext call) throws Exception {
            if (AbstractScope.find() != null || !VertxContext.isOnDuplicatedContext()) {
                return call.proceed(); // Called by other code, and not by the scheduler.
            }
            String name = call.getInterceptorBinding(ScheduledOperation.class).value();
            JobScope run = Arc.container().instance(JobRunner.class).get().beginScheduled(name);
            Object result;
            run.lifecycle().methodBegins();
            try {
                result = call.proceed();
            } catch (Exception | Error e) {
                run.end(e);
                throw e;
            }
            run.lifecycle().methodReturned();
            if (result instanceof Uni<?> uni) {
                return run.cancelIfStuck(uni).onItemOrFailure().invoke((item, failure) -> run.end(failure));
            } else if (result instanceof CompletionStage<?> stage) {
                return stage.whenComplete((item, failure) -> run.end(failure));
            }
            run.end(null);
            return result;
        }
    }
}
