package dev.curfew.internal.grpc;

import dev.curfew.internal.scope.AbstractScope;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Put by the build on each method of a gRPC service. It does not begin after a stop, and its result ends with one. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface ServiceMethod {
    /** Outside the method's transaction. */
    @ServiceMethod
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE - 20)
    class Calls {
        @AroundInvoke
        @Nullable
        Object call(InvocationContext call) throws Exception {
            if (!(AbstractScope.find() instanceof GrpcScope<?, ?> scope)
                    || !scope.isStoppable()
                    || !scope.enterMethod()) {
                return call.proceed(); // It has no deadline, or another method has called it.
            }
            Object result = null;
            try {
                scope.check();
                scope.lifecycle().methodBegins();
                result = call.proceed();
            } finally {
                scope.lifecycle().methodReturned();
                if (!(result instanceof Uni<?> || result instanceof Multi<?>)) {
                    scope.lifecycle().methodEnded();
                }
            }
            if (result instanceof Uni<?> uni) {
                return scope.cancelIfStuck(uni).onTermination().invoke(scope.lifecycle()::methodEnded);
            }
            return result instanceof Multi<?> multi ? endWithStop(scope, multi) : result;
        }

        private static Multi<Object> endWithStop(AbstractScope scope, Multi<?> items) {
            return Multi.createBy()
                    .merging()
                    .streams(
                            items.<Optional<Object>>map(Optional::of)
                                    .onCompletion()
                                    .continueWith(Optional.empty()),
                            scope.cancelIfStuck(Uni.createFrom().<Optional<Object>>nothing())
                                    .toMulti())
                    .select()
                    .first(Optional::isPresent)
                    .map(Optional::get)
                    .onTermination()
                    .invoke(scope.lifecycle()::methodEnded);
        }
    }
}
