package dev.curfew.samples.bank;

import io.quarkus.narayana.jta.QuarkusTransaction;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Runs work in a tenant's schema. Behind a pooler a setting may only last for a transaction. */
@ApplicationScoped
public class Tenants {
    private static final String LEAVE = "RESET search_path";

    @Inject
    DataSource source;

    @Inject
    EntityManager entities;

    @ConfigProperty(name = "bank.behind-pooler")
    boolean behindPooler;

    interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    /** In the caller's transaction, whose rollback takes the tenant off too. */
    <T> T withEntities(Tenant tenant, Supplier<T> work) {
        entities.createNativeQuery(enter(tenant)).executeUpdate();
        T result = work.get();
        entities.flush();
        if (!behindPooler) {
            entities.createNativeQuery(LEAVE).executeUpdate();
        }
        return result;
    }

    /** The same, for plain JDBC. */
    <T> T inTransaction(Tenant tenant, Work<T> work) {
        return connected(connection -> {
            execute(connection, enter(tenant));
            T result = work.on(connection);
            if (!behindPooler) {
                execute(connection, LEAVE);
            }
            return result;
        });
    }

    /** With no transaction, where that is possible. */
    <T> T read(Tenant tenant, Work<T> work) {
        if (behindPooler) {
            return QuarkusTransaction.requiringNew().call(() -> inTransaction(tenant, work));
        }
        return connected(connection -> {
            try {
                execute(connection, enter(tenant));
                return work.on(connection);
            } finally {
                execute(connection, LEAVE);
            }
        });
    }

    /** As {@link #read}, under a shared advisory lock. */
    <T> T readLocked(Tenant tenant, int lock, Work<T> work) {
        return read(tenant, connection -> {
            if (behindPooler) {
                execute(connection, "SELECT pg_advisory_xact_lock_shared(" + lock + ")");
                return work.on(connection);
            }
            try {
                execute(connection, "SELECT pg_advisory_lock_shared(" + lock + ")");
                return work.on(connection);
            } finally {
                execute(connection, "SELECT pg_advisory_unlock_shared(" + lock + ")");
            }
        });
    }

    private String enter(Tenant tenant) {
        return (behindPooler ? "SET LOCAL" : "SET") + " search_path TO " + tenant;
    }

    private <T> T connected(Work<T> work) {
        try (Connection connection = source.getConnection()) {
            return work.on(connection);
        } catch (SQLException e) {
            // Unchecked, or @Transactional would commit.
            throw new IllegalStateException(e);
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
