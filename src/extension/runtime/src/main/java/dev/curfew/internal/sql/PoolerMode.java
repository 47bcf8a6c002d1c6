package dev.curfew.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * Whether a pooler allows transactions, which PgBouncer does not in statement mode. The only way to tell is to send a
 * {@code BEGIN}, for which it then closes the connection. So that is tried once.
 */
public final class PoolerMode {
    private volatile @Nullable Boolean transactions;

    public boolean isUntried() {
        return transactions == null;
    }

    public boolean allowsTransactions() {
        return !Boolean.FALSE.equals(transactions);
    }

    public void transactionWorked() {
        transactions = true;
    }

    /** The refusal has no SQLSTATE of its own. Any other failure says nothing. */
    public void transactionFailed(@Nullable String message) {
        if (message != null && message.contains("statement pooling mode")) {
            transactions = false;
        }
    }
}
