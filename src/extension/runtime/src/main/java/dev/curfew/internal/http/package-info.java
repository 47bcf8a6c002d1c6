/**
 * A request's way: the {@link dev.curfew.internal.http.Gate} reads its timeout and gives it an {@code HttpScope}, and
 * {@link dev.curfew.internal.http.MethodHooks} tell that scope what Quarkus REST does with it. The scope answers at
 * expiry, notices a hang-up, and stops the work.
 */
package dev.curfew.internal.http;
