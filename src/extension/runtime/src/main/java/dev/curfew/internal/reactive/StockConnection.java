package dev.curfew.internal.reactive;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.problem.Problem;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.spi.metrics.ClientMetrics;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.sqlclient.impl.Connection;
import io.vertx.sqlclient.impl.command.CommandBase;
import io.vertx.sqlclient.impl.command.ExtendedQueryCommand;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import io.vertx.sqlclient.impl.command.QueryCommandBase;
import io.vertx.sqlclient.impl.command.TxCommand;
import io.vertx.sqlclient.spi.ConnectionFactory;
import io.vertx.sqlclient.spi.DatabaseMetadata;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A lease as the stock client sees it. After a stop the code keeps it for its clean-up. It then goes back by itself,
 * since code that was cancelled, or that expected no failure, may never close it.
 */
final class StockConnection implements Connection, Connection.Holder, StopToken.Listener {
    private final ReactiveLease lease;

    /** Whose it is. Null if nothing binds it. */
    private final @Nullable AbstractScope scope;

    /** False if it is for one statement, which keeps the token that it waited under. */
    private final boolean open;

    private final @Nullable StopToken loneToken;
    private final @Nullable StopToken reclaimedAfter;
    private final Runnable reclaim = this::reclaim;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final ReactiveConnection session;
    private volatile @Nullable Holder holder;

    /** Call it on the session's loop. */
    StockConnection(
            ReactiveLease lease,
            ReactiveConnection session,
            @Nullable AbstractScope scope,
            @Nullable StopToken loneToken,
            boolean open) {
        this.loneToken = loneToken;
        this.open = open;
        this.lease = lease;
        this.session = session;
        this.scope = scope;
        this.reclaimedAfter = open && scope != null && scope.equals(scope.root())
                ? scope.lifecycle().budget()
                : null;
    }

    void open() {

        session.socket.lendTo(this);
        if (reclaimedAfter != null) {
            reclaimedAfter.listen(this);
        }
    }

    boolean isOpen() {
        return open;
    }

    /** The scope of the code that is using it now: the request's, or that of its exempt work. */
    private @Nullable AbstractScope currentUser() {
        AbstractScope current = AbstractScope.findWithin(scope);
        return current != null ? current : scope;
    }

    @Override
    public void onStop(Problem reason) {
        if (!closed.get()) {
            requireNonNull(scope).lifecycle().when(Lifecycle.Due.RECLAIM, reclaim);
        }
    }

    private void reclaim() {
        if (!closed.get()) {
            lease.abort(requireNonNull(requireNonNull(scope).lifecycle().stopReason()));
            close();
            if (holder != null) {
                holder.handleClosed();
            }
        }
    }

    @Override
    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> command) {
        AbstractScope by = currentUser();
        StopToken token = !open ? loneToken : by == null ? null : by.token();
        Promise<R> result = home.promise();
        if (token != null) {
            StopToken.beginWait(token);
            result.future().onComplete(done -> StopToken.endWait(token, done.failed()));
        }
        send(command, by, token).onComplete(result);
        return result.future();
    }

    @SuppressWarnings("unchecked") // Each kind of command has its own type of result.
    private <R> Future<R> send(CommandBase<R> command, @Nullable AbstractScope by, @Nullable StopToken token) {
        boolean exempt = by != null && by.isExempt();
        if (command instanceof TxCommand<R> tx) {
            Future<?> done = switch (tx.kind) {
                case BEGIN -> lease.begin(token, exempt);
                case COMMIT -> lease.commit(token, exempt);
                case ROLLBACK -> unlessGone(lease.rollBack());
            };
            return done.map(tx.result);
        } else if (command instanceof QueryCommandBase<?> query && !isEmptyBatch(query)) {
            return (Future<R>) lease.run(
                    new ScopedStatement(SqlTraits.of(query.sql()), token, exempt),
                    StockCommands.repeatable(query, token != null || session.pooled));
        } else if (command instanceof PrepareStatementCommand prepare) {
            return (Future<R>) lease.prepare(
                    new ScopedStatement(SqlTraits.of(prepare.sql()).toPrepare(), token, exempt), prepare);
        }
        return unlessGone(lease.step(lent -> lent.tidy(command)));
    }

    /** The client reports its failure for whatever command is ahead of it, so there must be none. */
    private static boolean isEmptyBatch(QueryCommandBase<?> query) {
        return query instanceof ExtendedQueryCommand<?> batch
                && batch.isBatch()
                && batch.paramsList().isEmpty();
    }

    /** Once the connection has been taken away, there is nothing left to roll back or to close. */
    private <R> Future<R> unlessGone(Future<R> step) {
        return step.recover(
                failure -> failure instanceof Problem ? Future.succeededFuture() : Future.failedFuture(failure));
    }

    /** What is queued still runs, and can still be stopped. */
    void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        Future<?> done = lease.giveBack();
        if (reclaimedAfter != null) {
            reclaimedAfter.forget(this);
            reclaimedAfter.scope().lifecycle().forget(reclaim);
        }
        if (scope != null) {
            done.onComplete(back -> scope.enter(Stage.HANDLER));
        }
    }

    @Override
    public void close(Holder closer, Promise<Void> done) {
        close();
        done.complete();
    }

    @Override
    public void init(Holder wrapper) {
        holder = wrapper;
    }

    /** Notifications, notices, and the news that the transaction has failed. */
    @Override
    public void handleEvent(Object event) {
        if (holder != null) {
            holder.handleEvent(event);
        }
    }

    @Override
    public void handleClosed() {
        session.close();
        if (holder != null && !closed.get()) {
            holder.handleClosed();
        }
        close();
    }

    @Override
    public void handleException(Throwable failure) {
        if (holder != null && !closed.get()) {
            holder.handleException(failure);
        }
    }

    ConnectionFactory factory() {
        return session.socket.factory();
    }

    @Override
    public Connection unwrap() {
        return session.socket.stock();
    }

    @Override
    public TracingPolicy tracingPolicy() {
        return TracingPolicy.PROPAGATE;
    }

    @Override
    public ClientMetrics<?, ?, ?, ?> metrics() {
        return unwrap().metrics();
    }

    @Override
    public boolean isIndeterminatePreparedStatementError(Throwable error) {
        return unwrap().isIndeterminatePreparedStatementError(error);
    }

    @Override
    public int pipeliningLimit() {
        return unwrap().pipeliningLimit();
    }

    @Override
    public SocketAddress server() {
        return unwrap().server();
    }

    @Override
    public String system() {
        return unwrap().system();
    }

    @Override
    public String database() {
        return unwrap().database();
    }

    @Override
    public String user() {
        return unwrap().user();
    }

    @Override
    public boolean isSsl() {
        return unwrap().isSsl();
    }

    @Override
    public boolean isValid() {
        return !closed.get() && unwrap().isValid();
    }

    @Override
    public DatabaseMetadata getDatabaseMetaData() {
        return unwrap().getDatabaseMetaData();
    }

    @Override
    public int getProcessId() {
        return unwrap().getProcessId();
    }

    @Override
    public int getSecretKey() {
        return unwrap().getSecretKey();
    }
}
