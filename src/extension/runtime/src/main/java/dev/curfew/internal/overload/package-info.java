/**
 * Who waits, who goes first and who is refused. {@link dev.curfew.internal.overload.DeadlineQueue} stands before
 * connections and threads, and {@link dev.curfew.internal.overload.EventLoopLag} before the CPU. Nothing here does I/O, and
 * the clock is an argument.
 */
package dev.curfew.internal.overload;
