package dev.curfew.deadline;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes the operation of an endpoint, a gRPC method or a scheduled method, or of all those of a class. The
 * operation's own settings win over it, and it wins over the service's.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Deadline {
    /** If it is left out, {@code curfew.criticality} applies. */
    Criticality criticality() default Criticality.NORMAL;
}
