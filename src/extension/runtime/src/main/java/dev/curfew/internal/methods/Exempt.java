package dev.curfew.internal.methods;

import dev.curfew.deadline.Scope;
import dev.curfew.internal.scope.Contexts;
import dev.curfew.internal.scope.ExemptScope;
import dev.curfew.internal.scope.ExemptUni;
import dev.curfew.internal.scope.StopToken;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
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

/** Put by the build on what is marked {@code @NoDeadline} or {@code @CacheResult}, to run it in an {@link ExemptScope}. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Exempt {
    /** Whether other callers may be waiting for it. */
    @Nonbinding
    boolean shared() default false;

    /** Outside the method's cache, transaction and guards. A cancel that reached a cache would fail all who wait there. */
    @Exempt
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE - 10)
    class Calls {
        @AroundInvoke
        @Nullable
        Object call(InvocationContext call) throws Exception {
            boolean shared = call.getInterceptorBinding(Exempt.class).shared();
            Class<?> type = call.getMethod().getReturnType();
            if (type == CompletionStage.class || type == CompletableFuture.class) {
                return shared || StopToken.current() != null ? stage(call, shared) : call.proceed();
            }
            Object result = ExemptScope.call(shared, call::proceed);
            if (type == Uni.class && result instanceof Uni<?> uni) {
                return new ExemptUni<>(uni, shared);
            }
            return type == Multi.class && !shared && result instanceof Multi<?> multi ? stream(multi) : result;
        }

        private static CompletableFuture<?> stage(InvocationContext call, boolean shared) {
            Uni<?> work = Uni.createFrom().deferred(() -> {
                try {
                    return Uni.createFrom().completionStage((CompletionStage<?>) call.proceed());
                } catch (Exception e) {
                    return Uni.createFrom().failure(e);
                }
            });
            return new ExemptUni<>(work, shared).subscribeAsCompletionStage();
        }

        /** A stream may never end, so it is still cancelled when its subscriber goes. Its items come in the subscriber's scope. */
        private static <T> Multi<T> stream(Multi<T> work) {
            return Multi.createFrom().deferred(() -> {
                Context home = Vertx.currentContext();
                Context exempt = Scope.unbounded(Vertx::currentContext);
                return exempt == null || exempt.equals(home)
                        ? work
                        : work.runSubscriptionOn(step -> Contexts.resume(exempt, step))
                                .emitOn(step -> Contexts.resume(home, step));
            });
        }
    }
}
