package dev.curfew.idempotency;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a JAX-RS method happen once for each {@code Idempotency-Key}. The method runs in one transaction, which commits
 * together with the key and the answer, and a retry gets that answer again.
 *
 * <p>A blocking method gets a JTA transaction on the default datasource, which {@code @Transactional} methods join. One that
 * returns a {@code Uni} must be {@code @WithTransaction}.
 */
@Documented
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Idempotent {
    /** If not, a request without a key runs unprotected. */
    @Nonbinding
    boolean required() default true;

    /** Whether callers who are not signed in may use it. They share one space of keys. */
    @Nonbinding
    boolean anonymous() default false;
}
