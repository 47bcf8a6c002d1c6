package dev.curfew.deadline;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an endpoint, or every endpoint of a class, run as it would without Curfew: it has no limit, and neither a
 * timeout header nor a hang-up stops its work. It is meant for streams and webhooks.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface NoDeadline {}
