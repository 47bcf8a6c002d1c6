/**
 * {@code @Idempotent}: a key in the application's own transaction. A try claims the key, runs the method, writes the answer to
 * bytes, saves it and commits. Start at {@link dev.curfew.internal.idempotent.JtaKeys}.
 */
package dev.curfew.internal.idempotent;
