package dev.curfew.postgres;

import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Task;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The default datasource, with a short API. When the budget ends, the caller leaves or the {@code Uni} is cancelled, a
 * waiting statement never runs, a running one is stopped on the server, and an open transaction rolls back.
 */
@Singleton
public final class Database extends Statements {
    private final ConnectionPools pools;
    private volatile @Nullable ConnectionPool pool;

    final int maxSharedReads;

    Database(ConnectionPools pools, DeadlineSettings settings) {
        this.maxSharedReads = settings.maxSharedReads();
        this.pools = pools;
    }

    /**
     * Commits if the work succeeds and none of its statements has failed or been cancelled, and rolls back otherwise.
     * Only statements run on the function's argument belong to the transaction. The function runs on an event loop.
     */
    public <T> Uni<T> transaction(Function<Statements, Uni<T>> work) {
        return Task.uni(() -> new Transaction<>(pool(), work));
    }

    /**
     * Declares a read by key, as in {@code db.lookup("SELECT id, name FROM items WHERE id = $1", Item::from)}. The
     * statement must be a query that changes nothing. The reader may find more columns in a row than it asked for.
     */
    public <T> Lookup<T> lookup(String sql, Function<Row, T> reader) {
        return new Lookup<>(this, sql, reader);
    }

    @Override
    Uni<RowSet<Row>> rows(String sql, Tuple arguments) {
        return Task.uni(() -> new OneStatement(pool(), sql, arguments));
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

    private static final class OneStatement extends Task<RowSet<Row>> {
        private final Loan loan;
        private final Query query;

        OneStatement(ConnectionPool pool, String sql, Tuple arguments) {
            loan = new Loan(pool, token, context(), Loan.Kind.DATABASE_STATEMENT);
            query = new Query(scope, token, sql, arguments);
        }

        @Override
        protected void start() {
            query.runAlone(loan).onComplete(this::succeed, this::fail);
        }

        @Override
        protected void abort() {
            loan.abort(Scope.OVER);
        }

        /** The loan stops by itself. A write that commits first reports success. */
        @Override
        protected void interrupt(Problem reason) {}
    }
}
