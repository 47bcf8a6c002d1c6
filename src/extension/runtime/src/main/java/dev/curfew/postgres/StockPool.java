package dev.curfew.postgres;

import dev.curfew.deadline.Scope;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.CloseFuture;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.pgclient.impl.PgConnectionFactory;
import io.vertx.pgclient.impl.PgConnectionImpl;
import io.vertx.pgclient.impl.PgPoolImpl;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.PoolImpl;
import io.vertx.sqlclient.impl.SqlConnectionBase;
import io.vertx.sqlclient.impl.command.CommandBase;

/** The application's reactive {@code Pool}, lending our connections. The pool that it inherits is never used. */
final class StockPool extends PoolImpl {
    private final VertxInternal vertx;
    private final ConnectionPool pool;

    private StockPool(VertxInternal vertx, ConnectionPool pool, PoolOptions options, CloseFuture closing) {
        super(vertx, PgDriver.INSTANCE, false, options, null, null, closing);
        this.vertx = vertx;
        this.pool = pool;
    }

    static Pool of(Vertx vertx, ConnectionPool pool, PoolOptions options) {
        var closing = new CloseFuture();
        return new PgPoolImpl(
                (VertxInternal) vertx, closing, new StockPool((VertxInternal) vertx, pool, options, closing));
    }

    @Override
    public Future<SqlConnection> getConnection() {
        ContextInternal home = vertx.getOrCreateContext();
        return lease(home, true).map(lease -> wrap(home, lease));
    }

    @Override
    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> command) {
        return lease(home, false).compose(lease -> {
            Future<R> result = wrap(home, lease).schedule(home, command);
            lease.close();
            return result;
        });
    }

    /**
     * Under a scope, it asks only after the calling code has returned. If that has answered by then, the work is left
     * behind on purpose, and must not get the budget's timeout.
     */
    private Future<Lease> lease(ContextInternal home, boolean open) {
        Scope scope = Scope.binding();
        Promise<Lease> lease = home.promise();
        if (scope == null) {
            Lease.acquire(new Loan(pool, null, home, true, open), lease);
        } else {
            scope.later(() -> Lease.acquire(new Loan(pool, scope.isBinding() ? scope : null, home, true, open), lease));
        }
        return lease.future();
    }

    /** The client's own wrapper keeps the transaction, and reports each statement to the tracer. */
    private static SqlConnectionBase<?> wrap(ContextInternal home, Lease lease) {
        var wrapper = new PgConnectionImpl((PgConnectionFactory) lease.factory(), home, lease);
        lease.init(wrapper);
        return wrapper;
    }

    @Override
    public int size() {
        return pool.connector.size();
    }

    @Override
    public Pool connectHandler(Handler<SqlConnection> handler) {
        throw new UnsupportedOperationException(
                "Set the connection's properties with reactive.additional-properties, or make the pool in a PgPoolCreator.");
    }

    @Override
    public Future<Void> close() {
        return Future.succeededFuture();
    }
}
