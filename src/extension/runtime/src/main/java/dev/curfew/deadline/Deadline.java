package dev.curfew.deadline;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes the operation of an endpoint, a reactive route, a gRPC method or a scheduled method, or of all those of a class. The
 * operation's own settings win over it, and it wins over the service's.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Deadline {
    /**
     * Its name in settings, metrics and logs, which its idempotency keys belong to. On a class, it is the first part of
     * each method's name. If it is left out, the name comes from the class and the method.
     */
    String name() default "";

    /** The longest that it may take, such as {@code 3s} or {@code 250ms}. */
    String limit() default "";

    /** If it is left out, {@code curfew.mode} applies. */
    Mode mode() default Mode.ENFORCE;

    /** If it is left out, {@code curfew.criticality} applies. */
    Criticality criticality() default Criticality.NORMAL;
}
