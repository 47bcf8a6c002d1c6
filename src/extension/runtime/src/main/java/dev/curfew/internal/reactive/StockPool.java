package dev.curfew.internal.reactive;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxException;
import io.vertx.core.impl.CloseFuture;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.impl.future.PromiseInternal;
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
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** The application's reactive {@code Pool}, lending our connections. The pool that it inherits is never used. */
final class StockPool extends PoolImpl {
    private static final String NAME = "The reactive pool, which Hibernate Reactive uses too,";
    private static final VertxException TIMEOUT = new VertxException("Timeout waiting for connection", true);

    private final VertxInternal vertx;
    private final ConnectionPool pool;
    private final long connectionTimeoutMs;

    private StockPool(VertxInternal vertx, ConnectionPool pool, PoolOptions options, CloseFuture closing) {
        super(withoutMeters(vertx), PgDriver.INSTANCE, false, options, null, null, closing);
        this.vertx = vertx;
        this.pool = pool;
        this.connectionTimeoutMs = options.getConnectionTimeoutUnit().toMillis(options.getConnectionTimeout());
    }

    static Pool of(Vertx vertx, ConnectionPool pool, PoolOptions options) {
        var closing = new CloseFuture();
        return new PgPoolImpl(
                (VertxInternal) vertx, closing, new StockPool((VertxInternal) vertx, pool, options, closing));
    }

    /** The inherited pool would register the gauges that {@link StockMeters} feeds, and leave them at idle. */
    private static VertxInternal withoutMeters(VertxInternal vertx) {
        return (VertxInternal) Proxy.newProxyInstance(
                VertxInternal.class.getClassLoader(),
                new Class<?>[] {VertxInternal.class},
                (proxy, method, arguments) ->
                        method.getName().equals("metricsSPI") ? null : method.invoke(vertx, arguments));
    }

    @Override
    protected ContextInternal context() {
        return vertx.getOrCreateContext();
    }

    @Override
    protected <T> PromiseInternal<T> promise() {
        return vertx.promise();
    }

    @Override
    protected <T> PromiseInternal<T> promise(Handler<AsyncResult<T>> handler) {
        return vertx.promise(handler);
    }

    @Override
    public Future<SqlConnection> getConnection() {
        ContextInternal home = vertx.getOrCreateContext();
        return acquire(home, ReactiveLease.Kind.STOCK_CONNECTION).map(borrowed -> new Wrapper(home, borrowed));
    }

    @Override
    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> command) {
        return acquire(home, ReactiveLease.Kind.STOCK_STATEMENT).compose(borrowed -> {
            Future<R> result = new Wrapper(home, borrowed).schedule(home, command);
            borrowed.close();
            return result;
        });
    }

    /**
     * Under a deadline, it asks only after the calling code has returned. If that has answered by then, the work is left
     * behind on purpose, and must not get the budget's timeout.
     */
    private Future<StockConnection> acquire(ContextInternal home, ReactiveLease.Kind kind) {
        AbstractScope scope = AbstractScope.find();
        try {
            AbstractScope.checkNotKeyed(scope, NAME);
        } catch (IllegalStateException misuse) {
            return home.failedFuture(misuse);
        }
        StopToken token = scope == null ? null : scope.token();
        Promise<StockConnection> borrowed = home.promise();
        if (token == null) {
            borrow(home, kind, scope != null && scope.isExempt() ? scope : null, null, borrowed);
            return borrowed.future();
        }
        StopToken.beginWait(token);
        borrowed.future().onComplete(done -> StopToken.endWait(token, done.failed()));
        token.scope().later(() -> borrow(home, kind, scope, StopToken.isBinding(token) ? token : null, borrowed));
        return borrowed.future();
    }

    private void borrow(
            ContextInternal home,
            ReactiveLease.Kind kind,
            @Nullable AbstractScope scope,
            @Nullable StopToken token,
            Promise<StockConnection> result) {
        Throwable late = StopToken.reasonToStop(token);
        if (late != null) {
            result.fail(late);
            return;
        }
        var lease = new ReactiveLease(pool, token, home, kind);
        Future<ReactiveConnection> granted = lease.acquire();
        if (connectionTimeoutMs > 0 && lease.isWaiting()) {
            long timer = home.setTimer(connectionTimeoutMs, id -> lease.stopWaiting(TIMEOUT));
            granted.onComplete(done -> vertx.cancelTimer(timer));
        }
        granted.onFailure(result::fail)
                .onSuccess(session -> session.execute(() -> {
                    // A stop that came as it was lent fails this waiter too. It must not take the statement for
                    // clean-up.
                    Throwable stopped = StopToken.reasonToStop(token);
                    if (stopped != null) {
                        lease.giveBack();
                        result.fail(stopped);
                        return;
                    }
                    var borrowed =
                            new StockConnection(lease, session, scope, kind.isOpen() ? null : token, kind.isOpen());
                    borrowed.open();
                    result.complete(borrowed);
                }));
    }

    /** The client's own wrapper keeps the transaction, and reports each statement to the tracer. */
    private static final class Wrapper extends PgConnectionImpl {
        private final StockConnection borrowed;
        private final @Nullable AbstractScope homeScope = AbstractScope.find();

        Wrapper(ContextInternal home, StockConnection borrowed) {
            super((PgConnectionFactory) borrowed.factory(), home, borrowed);
            this.borrowed = borrowed;
            borrowed.init(this);
        }

        /** Exempt work may share a connection with its request, and each must get its results in its own scope. */
        @Override
        protected ContextInternal context() {
            AbstractScope user = AbstractScope.findWithin(homeScope);
            return user == null || user.equals(homeScope) ? context : ContextInternal.current();
        }

        @Override
        protected <T> PromiseInternal<T> promise() {
            return context().promise();
        }

        @Override
        protected <T> PromiseInternal<T> promise(Handler<AsyncResult<T>> handler) {
            return context().promise(handler);
        }

        @Override
        public <R> Future<R> schedule(ContextInternal home, CommandBase<R> command) {
            try {
                AbstractScope.checkNotKeyed(borrowed.isOpen() ? AbstractScope.find() : null, NAME);
            } catch (IllegalStateException misuse) {
                return home.failedFuture(misuse);
            }
            return super.schedule(home, command);
        }
    }

    /** Gives a new connection to the application's handler, which says that it is done by closing it. */
    static Future<Void> lendUntilClosed(SqlConnection opened, Context loop, Handler<SqlConnection> handler) {
        var context = (ContextInternal) loop;
        var stock = (SqlConnectionBase<?>) opened;
        Promise<Void> done = context.promise();
        context.dispatch(
                new PgConnectionImpl((PgConnectionFactory) stock.factory(), context, stock.unwrap()) {
                    @Override
                    public void close(Promise<Void> closed) {
                        done.tryComplete();
                        closed.complete();
                    }
                },
                handler::handle);
        return done.future();
    }

    @Override
    public int size() {
        return pool.connector.size();
    }

    @Override
    public Pool connectHandler(@Nullable Handler<SqlConnection> handler) {
        pool.connectHandler = handler;
        return this;
    }

    @Override
    public Future<Void> close() {
        return Future.succeededFuture();
    }
}
