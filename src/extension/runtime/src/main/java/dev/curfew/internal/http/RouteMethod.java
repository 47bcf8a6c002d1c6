package dev.curfew.internal.http;

import dev.curfew.internal.scope.Stops;
import io.smallrye.mutiny.Multi;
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
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Put by the build on each reactive route, to make an operation of it. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface RouteMethod {
    @Nonbinding
    String value() default "";

    /** Outside the method's transaction. */
    @RouteMethod
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE - 20)
    class Calls {
        /** One route may serve reads and writes, which have deadlines under different rules. */
        private record Use(String operation, boolean read) {}

        private static final Map<Use, EndpointMetadata> KNOWN = new ConcurrentHashMap<>();

        @AroundInvoke
        @Nullable
        Object call(InvocationContext call) throws Exception {
            HttpScope scope = HttpScope.ofThisRequest();
            if (scope == null || scope.isAtItsRoute()) {
                return call.proceed(); // Other code has called it.
            }
            var use = new Use(call.getInterceptorBinding(RouteMethod.class).value(), scope.isRead());
            EndpointMetadata declared = KNOWN.computeIfAbsent(use, Calls::describe);
            scope.routeTo(declared);
            Object result = null;
            try {
                scope.invoke();
                result = call.proceed();
            } finally {
                scope.lifecycle().methodReturned();
                if (!scope.isAt(declared)) {
                    scope.leave(declared);
                } else if (!(result instanceof Uni<?>
                        || result instanceof Multi<?>
                        || result instanceof CompletionStage<?>)) {
                    scope.lifecycle().methodEnded();
                }
            }
            return result == null || !scope.isStoppable() ? result : bound(scope, result);
        }

        private static EndpointMetadata describe(Use use) {
            var declared = new EndpointMetadata();
            declared.operation = use.operation();
            declared.httpMethod = use.read() ? "GET" : "POST";
            return declared;
        }

        private static Object bound(HttpScope scope, Object result) {
            if (result instanceof Uni<?> uni) {
                return scope.cancelIfStuck(uni)
                        .onTermination()
                        .invoke(scope.lifecycle()::methodEnded)
                        .invoke(() -> claim(scope));
            } else if (result instanceof CompletionStage<?> stage) {
                return stage.whenComplete((item, failure) -> {
                    scope.lifecycle().methodEnded();
                    claim(scope);
                });
            } else if (result instanceof Multi<?> stream) {
                // Quarkus tells by the class of its own wrappers how to write their items.
                return stream.getClass().getName().startsWith("io.quarkus.")
                        ? stream
                        : StreamResults.bound(scope, stream, () -> {});
            }
            claim(scope);
            return result;
        }

        /** The failure keeps Quarkus from writing a second answer, and ends at the gate. */
        private static void claim(HttpScope scope) {
            if (!scope.claim()) {
                throw Stops.CALLER_GONE;
            }
        }
    }
}
