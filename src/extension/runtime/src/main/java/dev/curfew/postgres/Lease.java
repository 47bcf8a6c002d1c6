package dev.curfew.postgres;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.spi.metrics.ClientMetrics;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.Connection;
import io.vertx.sqlclient.impl.PreparedStatement;
import io.vertx.sqlclient.impl.command.CloseStatementCommand;
import io.vertx.sqlclient.impl.command.CommandBase;
import io.vertx.sqlclient.impl.command.ExtendedQueryCommand;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import io.vertx.sqlclient.impl.command.QueryCommandBase;
import io.vertx.sqlclient.impl.command.TxCommand;
import io.vertx.sqlclient.spi.ConnectionFactory;
import io.vertx.sqlclient.spi.DatabaseMetadata;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A loan as the stock client sees it. One that is stopped goes back by itself, since cancelled code may never close it. */
final class Lease implements Connection, Connection.Holder, Scope.Listener {
    private final Loan loan;
    private final @Nullable Scope scope;
    private final Set<PreparedStatement> prepared = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Session session;
    private volatile @Nullable Holder holder;
    private volatile @Nullable Throwable stopped;

    private Lease(Loan loan) {
        this.loan = loan;
        this.scope = loan.scope();
    }

    static void acquire(Loan loan, Promise<Lease> result) {
        var lease = new Lease(loan);
        Scope scope = lease.scope;
        if (scope != null) {
            scope.expectUnwinding();
            if (!scope.listen(lease)) {
                result.fail(requireNonNull(scope.reasonToStop()));
                return;
            }
        }
        loan.onEviction(lease::abort);
        loan.acquire().onComplete(granted -> {
            lease.session = granted.result();
            Throwable failure = granted.failed() ? granted.cause() : lease.stopped;
            if (failure == null) {
                granted.result().execute(() -> {
                    granted.result().wire.lendTo(lease);
                    result.complete(lease);
                });
            } else {
                lease.close();
                result.fail(failure);
            }
        });
    }

    @Override
    public void stop(Problem reason) {
        if (requireNonNull(scope).isBinding()) {
            abort(reason);
        } else {
            loan.unbind();
        }
    }

    private void abort(Throwable reason) {
        stopped = reason;
        loan.stop(reason);
        // Hibernate Reactive logs an error if it finds the client's transaction open, or cannot end it.
        if (holder instanceof SqlConnection wrapper) {
            Optional.ofNullable(wrapper.transaction()).ifPresent(open -> open.rollback());
        }
        if (session != null) {
            close();
        }
    }

    @Override
    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> command) {
        Promise<R> result = home.promise();
        send(command).onComplete(result);
        return result.future();
    }

    private <R> Future<R> send(CommandBase<R> command) {
        if (command instanceof TxCommand<R> tx) {
            // A stopped loan has rolled back already, and fails the next statement or commit.
            return switch (tx.kind) {
                case BEGIN -> unlessStopped(loan.begin(), tx.result);
                case COMMIT -> loan.commit().map(committed -> tx.result);
                case ROLLBACK -> unlessStopped(loan.rollBack(), tx.result);
            };
        }
        if (command instanceof ExtendedQueryCommand<?> query) {
            PreparedStatement given = query.ps;
            return loan.run(query.sql(), lent -> {
                query.ps = given; // An unnamed one from an earlier try is gone.
                return lent.schedule(command);
            });
        }
        if (command instanceof QueryCommandBase<?> query) {
            return loan.run(query.sql(), lent -> lent.schedule(command));
        }
        if (command instanceof PrepareStatementCommand prepare) {
            return loan.run(
                    prepare.sql(),
                    lent -> lent.schedule(command).onSuccess(made -> prepared.add((PreparedStatement) made)));
        }
        return loan.tidy(lent -> {
                    if (command instanceof CloseStatementCommand close) {
                        prepared.remove(close.statement());
                    }
                    return lent.schedule(command);
                })
                .recover(failure -> stopped == null ? Future.failedFuture(failure) : Future.succeededFuture());
    }

    private <R> Future<R> unlessStopped(Future<?> step, R result) {
        return step.transform(done -> done.failed() && !(done.cause() instanceof Problem)
                ? Future.failedFuture(done.cause())
                : Future.succeededFuture(result));
    }

    /** What is queued still runs, and can still be stopped. */
    void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        Session lent = session;
        Future<?> done = Future.succeededFuture();
        if (lent != null) {
            if (stopped != null) {
                loan.rollBack();
                loan.tidy(same -> Future.join(prepared.stream()
                        .map(statement -> same.schedule(new CloseStatementCommand(statement)))
                        .toList()));
            }
            done = loan.release();
        }
        if (scope != null) {
            done.onComplete(back -> {
                scope.forget(this);
                scope.enter(Stage.HANDLER);
            });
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
        requireNonNull(session).close();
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
        return requireNonNull(session).wire.factory();
    }

    @Override
    public Connection unwrap() {
        return requireNonNull(session).wire.socket();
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
