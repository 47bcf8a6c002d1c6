package dev.curfew.internal.client;

import io.quarkus.arc.Arc;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a thread's JTA transaction out of the callbacks of a blocking call. Context propagation would resume it on the
 * event loop, and if a stop woke the thread just then, the transaction would end with two threads in it. Narayana logs
 * three stack traces for that, and Agroal closes the connection.
 */
final class TransactionPause {
    private final @Nullable TransactionManager manager =
            Arc.container().instance(TransactionManager.class).orElse(null);

    boolean isNeeded() {
        try {
            return manager != null && manager.getTransaction() != null;
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    <T> T during(Supplier<T> capture) {
        try {
            Transaction paused = manager == null ? null : manager.suspend();
            try {
                return capture.get();
            } finally {
                if (manager != null && paused != null) {
                    manager.resume(paused);
                }
            }
        } catch (SystemException | InvalidTransactionException e) {
            throw new IllegalStateException(e);
        }
    }
}
