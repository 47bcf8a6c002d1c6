package dev.curfew.samples.bank;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlConnection;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.hibernate.reactive.mutiny.Mutiny;

/** Runs work in a tenant's schema. Behind a pooler a setting may only last for a transaction. */
@ApplicationScoped
public class Tenants {
    private static final String LEAVE = "RESET search_path";

    @Inject
    Pool pool;

    @ConfigProperty(name = "bank.behind-pooler")
    boolean behindPooler;

    /** In the caller's transaction, whose rollback takes the tenant off too. */
    <T> Uni<T> withEntities(Tenant tenant, Function<Mutiny.Session, Uni<T>> work) {
        return Panache.getSession()
                .chain(session -> session.createNativeQuery(enter(tenant))
                        .executeUpdate()
                        .chain(() -> work.apply(session))
                        .call(session::flush)
                        .call(() -> behindPooler
                                ? Uni.createFrom().voidItem()
                                : session.createNativeQuery(LEAVE).executeUpdate()));
    }

    /** In a new transaction, on a connection of its own. */
    <T> Uni<T> inTransaction(Tenant tenant, Function<SqlConnection, Uni<T>> work) {
        return pool.withTransaction(connection -> execute(connection, enter(tenant))
                .chain(() -> work.apply(connection))
                .call(() -> behindPooler ? Uni.createFrom().voidItem() : execute(connection, LEAVE)));
    }

    /** With no transaction, where that is possible. */
    <T> Uni<T> read(Tenant tenant, Function<SqlConnection, Uni<T>> work) {
        if (behindPooler) {
            return inTransaction(tenant, work);
        }
        return pool.withConnection(connection -> execute(connection, enter(tenant))
                .chain(() -> work.apply(connection))
                .eventually(() -> execute(connection, LEAVE)));
    }

    /** As {@link #read}, under a shared advisory lock. */
    <T> Uni<T> readLocked(Tenant tenant, int lock, Function<SqlConnection, Uni<T>> work) {
        return read(tenant, connection -> {
            if (behindPooler) {
                return execute(connection, "SELECT pg_advisory_xact_lock_shared(" + lock + ")")
                        .chain(() -> work.apply(connection));
            }
            return execute(connection, "SELECT pg_advisory_lock_shared(" + lock + ")")
                    .chain(() -> work.apply(connection))
                    .eventually(() -> execute(connection, "SELECT pg_advisory_unlock_shared(" + lock + ")"));
        });
    }

    private String enter(Tenant tenant) {
        return (behindPooler ? "SET LOCAL" : "SET") + " search_path TO " + tenant;
    }

    private static Uni<Void> execute(SqlConnection connection, String sql) {
        return connection.query(sql).execute().replaceWithVoid();
    }
}
