/**
 * Budgets, and what happens when one ends. A stop takes this way:
 *
 * <ol>
 *   <li>The scope's timer fires, or its caller hangs up. Its subclass of {@link dev.curfew.internal.scope.AbstractScope}
 *       answers if anybody is listening, and calls {@code stop}.
 *   <li>The {@link dev.curfew.internal.scope.Lifecycle} moves to the next {@code Phase} and stops the budget's {@link
 *       dev.curfew.internal.scope.StopToken}.
 *   <li>Each statement, call and waiter that listens to the token aborts, and fails the code that waits for it. If
 *       there is none, the code's own {@code Uni} is cancelled, by {@code BoundUni}.
 *   <li>That failure begins the clean-up, whose work gets a second token with a budget of its own.
 *   <li>When that is spent and the method has ended, the scope lapses, and connections are taken back.
 * </ol>
 *
 * <p>The listeners are the clients: {@code JdbcLease} and {@code ReactiveLease} cancel a statement and roll back, and {@code
 * RestClientCall} aborts a call.
 *
 * <p>Work in an {@link dev.curfew.internal.scope.ExemptScope} has another token or none, so the stop passes it by.
 */
package dev.curfew.internal.scope;
