package dev.curfew.internal.jdbc;

import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.StopToken;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;

/** A JTA transaction that a request with a deadline has begun. If it is open at a stop it rolls back, whatever is in it. */
final class JtaTransaction implements Synchronization {
    /** Null if exempt work has begun it. */
    final @Nullable StopToken token;

    private final TransactionSynchronizationRegistry registry;
    private volatile boolean doomed;
    private volatile boolean committing;

    JtaTransaction(TransactionSynchronizationRegistry registry, @Nullable StopToken token) {
        this.registry = registry;
        this.token = token;
    }

    /** One of its connections has been rolled back. It is not marked yet, as a marked one would end without an error. */
    void doom() {
        doomed = true;
    }

    boolean isCommitting() {
        return committing;
    }

    /** A stop that comes after this finds the flag set, and leaves the connections to their commit. */
    @Override
    public void beforeCompletion() {
        Checkpoints.reach(token == null ? null : token.scope(), Point.COMMIT);
        committing = true;
        if (StopToken.reportFailure(token) != null || doomed) {
            committing = false;
            registry.setRollbackOnly();
        }
    }

    @Override
    public void afterCompletion(int status) {}
}
