package dev.curfew.internal.reactive;

import dev.curfew.internal.config.DatabaseConfig;
import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.internal.scope.Stops;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.postgres.Statements;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each statement or transaction as a task, on a lease from the default datasource's pool. */
@Singleton
final class ReactiveDatabase extends AbstractStatements implements Database {
    private final ConnectionPools pools;
    private volatile @Nullable ConnectionPool pool;

    final int maxSharedReads;

    ReactiveDatabase(ConnectionPools pools, DatabaseConfig settings) {
        this.maxSharedReads = settings.maxSharedReads();
        this.pools = pools;
    }

    @Override
    public <T> Uni<T> transaction(Function<Statements, Uni<T>> work) {
        return StoppableTask.uni(() -> new Transaction<>(pool(), work));
    }

    @Override
    public <T> Lookup<T> lookup(String sql, Function<Row, T> reader) {
        return new BatchedLookup<>(this, sql, reader);
    }

    @Override
    Uni<RowSet<Row>> rows(String sql, Tuple arguments) {
        return StoppableTask.uni(() -> new OneStatement(pool(), sql, arguments));
    }

    /** Not at injection, which may come before the application's migrations. */
    ConnectionPool pool() {
        ConnectionPool known = pool;
        if (known == null) {
            known = pools.ofDefault();
            pool = known;
        }
        return known;
    }

    private static final class OneStatement extends StoppableTask<RowSet<Row>> {
        private final ReactiveLease lease;
        private final Query query;

        OneStatement(ConnectionPool pool, String sql, Tuple arguments) {
            lease = new ReactiveLease(pool, token, context(), ReactiveLease.Kind.DATABASE_STATEMENT);
            query = new Query(scope, token, sql, arguments);
        }

        @Override
        protected void start() {
            query.runAlone(lease).onComplete(this::succeed, this::fail);
        }

        @Override
        protected void abort() {
            lease.abort(Stops.CALLER_GONE);
        }

        /** The lease stops by itself. A write that commits first reports success. */
        @Override
        protected void interrupt(Problem reason) {}
    }
}
