package dev.curfew.internal.methods;

import dev.curfew.internal.scope.AbstractScope;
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
import org.jspecify.annotations.Nullable;

/** Put by the build on a method that Fault Tolerance guards, since that passes no cancel on to the method's {@code Uni}. */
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
            AbstractScope scope = AbstractScope.find();
            Object result = call.proceed();
            return scope != null && !scope.isExempt() && result instanceof Uni<?> uni
                    ? scope.cancelIfStuck(uni)
                    : result;
        }
    }
}
