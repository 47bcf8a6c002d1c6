package dev.curfew.methods;

import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Keeps a method from beginning once its scope is over, and ends its {@code Uni} or {@code Multi} with the scope. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Bounded {
    /** Inside Fault Tolerance's own interceptor, so that it sees each try. */
    @Bounded
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_AFTER + 50)
    class Calls {
        @AroundInvoke
        @Nullable
        Object call(InvocationContext call) throws Exception {
            Scope scope = Scope.binding();
            if (scope == null) {
                return call.proceed();
            }
            try {
                scope.check();
                Object result = call.proceed();
                if (result instanceof Uni<?> uni) {
                    return scope.bound(uni).onFailure().transform(failure -> mark(scope, failure));
                } else if (result instanceof Multi<?> multi) {
                    return Multi.createBy()
                            .merging()
                            .streams(
                                    multi.<Optional<Object>>map(Optional::of)
                                            .onCompletion()
                                            .continueWith(Optional.empty()),
                                    scope.bound(Uni.createFrom().<Optional<Object>>nothing())
                                            .toMulti())
                            .select()
                            .first(Optional::isPresent)
                            .map(Optional::get);
                } else if (result instanceof CompletionStage<?> stage) {
                    return stage.exceptionallyCompose(failure -> CompletableFuture.failedStage(mark(scope, failure)));
                }
                return result;
            } catch (Exception e) {
                throw mark(scope, e) instanceof Stopped stopped ? stopped : e;
            }
        }

        private static Throwable mark(Scope scope, Throwable failure) {
            Problem ours = scope.explain(failure);
            return ours != null && ours.status() != 503 ? new Stopped(ours) : failure;
        }
    }
}
