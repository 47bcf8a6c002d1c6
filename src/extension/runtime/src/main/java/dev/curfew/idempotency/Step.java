package dev.curfew.idempotency;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Under a blocking {@link Idempotent} method, commits the work so far when this method returns. Its result is stored as
 * JSON, and a retry gets that in place of a second run. Anywhere else it is an ordinary method.
 */
@Documented
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Step {
    /** What the result is stored under. It must be unique in the service, and stay while any key has it. */
    @Nonbinding
    String name();

    /**
     * A method of the same bean, which ends a request that stopped after this step and was never retried. It takes the
     * step's result, and returns the {@code Response} to store.
     */
    @Nonbinding
    String abandoned();
}
