package dev.curfew.deadline;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method, or every method of a class, run as it would without Curfew: it has no limit, and neither a timeout
 * header nor a hang-up stops its work.
 *
 * <p>On an endpoint it is for streams and webhooks. On a method of any other bean it is for steps that must not be
 * parted; the request still gets its 504 in time. If the method joins a transaction that was opened under the deadline,
 * a stop rolls that back when the method has ended.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface NoDeadline {}
