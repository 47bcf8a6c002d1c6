package dev.curfew.internal.idempotent;

import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import org.jspecify.annotations.Nullable;

/** A {@code @Transactional} method that would have committed now only joins. It must still flush, or its caller sees old versions and no violations. */
@Transactional
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
final class JoinedJta {
    @AroundInvoke
    @Nullable
    Object around(InvocationContext method) throws Exception {
        JtaAttempt attempt = JtaAttempt.current();
        if (attempt == null || !attempt.isHere()) {
            return method.proceed();
        }
        attempt.joined++;
        try {
            Object result = method.proceed();
            if (attempt.joined == 1) {
                attempt.flush();
            }
            return result;
        } finally {
            attempt.joined--;
        }
    }
}
