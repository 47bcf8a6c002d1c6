package dev.curfew.internal.jdbc;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionScoped;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;

/** Meets each JTA transaction as it begins, which may be long before it takes a connection. */
@Singleton
final class JtaTransactions {
    private final TransactionSynchronizationRegistry registry;

    JtaTransactions(TransactionSynchronizationRegistry registry) {
        this.registry = registry;
    }

    void begun(@Observes @Initialized(TransactionScoped.class) Object id) {
        AbstractScope scope = AbstractScope.find();
        StopToken token = scope == null ? null : scope.token();
        if (token != null || (scope != null && scope.isExempt())) {
            var transaction = new JtaTransaction(registry, token);
            registry.putResource(this, transaction);
            registry.registerInterposedSynchronization(transaction);
        }
    }

    /** Null unless a connection that this thread takes now would join one that we have met. */
    @Nullable
    JtaTransaction current() {
        int status = registry.getTransactionStatus();
        return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK
                ? (JtaTransaction) registry.getResource(this)
                : null;
    }
}
