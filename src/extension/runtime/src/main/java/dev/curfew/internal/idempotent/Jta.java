package dev.curfew.internal.idempotent;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.curfew.internal.config.IdempotencyConfig;
import dev.curfew.internal.keys.JdbcRows;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionManager;

/** What every {@link JtaAttempt} works with. */
@Singleton
final class Jta {
    final TransactionManager transactions;
    final JdbcRows rows;
    final Sessions sessions;
    final IdempotencyConfig settings;

    /** The application's own, if it has one. */
    final ObjectMapper json;

    Jta(
            TransactionManager transactions,
            JdbcRows rows,
            Sessions sessions,
            IdempotencyConfig settings,
            Instance<ObjectMapper> json) {
        this.transactions = transactions;
        this.rows = rows;
        this.sessions = sessions;
        this.settings = settings;
        this.json = json.isResolvable()
                ? json.get()
                : JsonMapper.builder().findAndAddModules().build();
    }
}
