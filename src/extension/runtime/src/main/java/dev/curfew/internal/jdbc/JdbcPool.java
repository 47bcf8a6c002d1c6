package dev.curfew.internal.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.overload.Allocator;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.KeyedWork;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.sql.PoolerMode;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.problem.Problem;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import io.agroal.api.transaction.TransactionIntegration;
import io.agroal.pool.ConnectionFactory;
import io.quarkus.arc.Arc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/**
 * Stands before one Agroal pool. Agroal serves its waiters in order, so under overload each would get its connection
 * just too late. Work with a deadline therefore first waits for one of as many permits as there are connections.
 */
final class JdbcPool {
    /** Whether commits wait for a synchronous standby. */
    enum Standby {
        PRESENT,
        ABSENT,
        UNREACHABLE
    }

    final PoolerMode pooler = new PoolerMode();
    final Allocator<Object> permits;

    private final AgroalConnectionPoolConfiguration settings;
    private final BiFunction<BaseConnection, QueryExecutor, QueryExecutorWrapper> wrappers;
    private final JtaTransactions transactions =
            Arc.container().instance(JtaTransactions.class).get();
    private final Operations operations =
            Arc.container().instance(Operations.class).get();
    private final Set<JdbcConnection> open = ConcurrentHashMap.newKeySet();
    private final Runnable cancelSent;
    private final Runnable cancelUnconfirmed;

    /** Not the worker pool, which may be full of the very threads that are to be freed. */
    private final ExecutorService background = Executors.newCachedThreadPool(work -> {
        var thread = new Thread(work, "curfew-cancel");
        thread.setDaemon(true);
        return thread;
    });

    /** False with {@code jdbc.transactions=disabled}: a transaction then keeps no connection. */
    private final boolean enlists;

    JdbcPool(
            String name,
            AgroalDataSource stock,
            BiFunction<BaseConnection, QueryExecutor, QueryExecutorWrapper> wrappers) {
        this.settings = stock.getConfiguration().connectionPoolConfiguration();
        this.wrappers = wrappers.andThen(made -> {
            open.removeIf(backend -> backend.executor.isClosed());
            open.add(made.backend);
            return made;
        });
        enlists = settings.transactionIntegration().getClass()
                != TransactionIntegration.none().getClass();
        Meters meters = Arc.container().instance(Meters.class).get();
        permits = Allocator.ofPermits(Allocator.Resource.JDBC, name, settings.maxSize(), meters, System::nanoTime);
        cancelSent = meters.counter("curfew.db.cancels.sent", "datasource", name);
        cancelUnconfirmed = meters.counter("curfew.db.cancels.unconfirmed", "datasource", name);
        meters.gauge(
                "curfew.db.connections", () -> count(false), "state", "idle", "datasource", name, "client", "jdbc");
        meters.gauge("curfew.db.connections", () -> count(true), "state", "busy", "datasource", name, "client", "jdbc");
    }

    private long count(boolean borrowed) {
        return open.stream()
                .filter(backend -> backend.borrowed == borrowed && !backend.executor.isClosed())
                .count();
    }

    /** Yields Agroal's own connection. Under a deadline it has a lease. */
    Connection borrow(Command.Source<Connection> fromAgroal) throws SQLException {
        AbstractScope scope = AbstractScope.find();
        Connection connection = borrow(scope, fromAgroal);
        if (!connection.isClosed()) {
            // Every connection gets its wrapper at once, since the driver's COPY and large objects keep the one that
            // they find.
            JdbcConnection backend = QueryExecutorWrapper.install(connection, wrappers);
            backend.borrowed = true;
            KeyedWork keyed = scope == null || !enlists ? null : scope.root().keyedWork();
            String marker = keyed == null ? null : keyed.markTransaction();
            if (marker != null) {
                backend.marker = marker;
            }
        }
        return connection;
    }

    private Connection borrow(@Nullable AbstractScope scope, Command.Source<Connection> fromAgroal)
            throws SQLException {
        AbstractScope.checkNotKeyed(scope, "JDBC, which Hibernate ORM uses too,");
        StopToken token = scope == null ? null : scope.token();
        boolean bound = token != null || (scope != null && scope.isExempt());
        boolean queues = bound || (scope != null && operations.areRanked() && scope.isOperation());
        if (scope == null || !queues || settings.transactionIntegration().getTransactionAware() != null) {
            return fromAgroal.get(); // It has no deadline, or is the transaction's own and has its lease.
        } else if (!bound) {
            return borrowInTurn(scope, fromAgroal);
        }
        JtaTransaction jta = enlists ? transactions.current() : null;
        Problem late = StopToken.reportFailure(token);
        if (late == null && jta != null && !scope.isExempt()) {
            late = StopToken.reasonToStop(jta.token);
        }
        if (late != null) {
            throw new JdbcLease.Refusal(late);
        }
        scope.enter(Stage.QUEUE);
        scope.lifecycle().beginWait();
        var permit = new JdbcPermit(permits, scope, token);
        try {
            Connection connection = permit.await(
                    () -> jta == null ? probed(fromAgroal) : fromAgroal.get(), settings.acquisitionTimeout());
            JdbcConnection backend = QueryExecutorWrapper.install(connection, wrappers);
            var lease = new JdbcLease(this, backend, scope, jta);
            backend.lease = lease;
            backend.releasePermit = () -> permit.release(lease.wasStopped());
            permit.preemptibleWhile(lease::isCancellable);
            scope.enter(Stage.HANDLER);
            return connection;
        } catch (SQLException | RuntimeException e) {
            permit.release(true);
            StopToken.reportFailure(token);
            throw e;
        } finally {
            scope.lifecycle().endWait();
        }
    }

    /** Work with no deadline only takes its place in its class. */
    private Connection borrowInTurn(AbstractScope scope, Command.Source<Connection> fromAgroal) throws SQLException {
        var permit = new JdbcPermit(permits, scope, null);
        try {
            Connection connection = permit.await(fromAgroal, settings.acquisitionTimeout());
            QueryExecutorWrapper.install(connection, wrappers).releasePermit = () -> permit.release(false);
            return connection;
        } catch (SQLException | RuntimeException e) {
            permit.release(true);
            throw e;
        }
    }

    /** Finds out, before the application has it, whether a pooler refuses transactions. That costs a connection. */
    private Connection probed(Command.Source<Connection> fromAgroal) throws SQLException {
        Connection connection = fromAgroal.get();
        if (!pooler.isUntried() || !connection.getAutoCommit()) {
            return connection;
        }
        JdbcConnection backend = QueryExecutorWrapper.install(connection, wrappers);

        backend.lock.lock();
        try {
            backend.greet();
            backend.tryTransaction(pooler);
        } catch (SQLException lost) {
            return connection; // The application finds that out for itself.
        } finally {
            backend.lock.unlock();
        }
        if (pooler.allowsTransactions()) {
            return connection;
        }
        backend.executor.abort();
        connection.close();
        return fromAgroal.get();
    }

    void inBackground(Runnable work) {
        try {
            background.execute(work);
        } catch (RejectedExecutionException closed) {
            // So are its connections.
        }
    }

    /** Returns whether the server has confirmed it, by closing that socket. The driver would wait 10 s, and not tell. */
    boolean cancel(JdbcConnection backend) {
        cancelSent.run();
        try {
            return inTime(() -> {
                backend.executor.sendQueryCancel();
                return true;
            });
        } catch (ExecutionException | TimeoutException unconfirmed) {
            return false;
        }
    }

    void giveUp(JdbcConnection backend) {
        cancelUnconfirmed.run();
        backend.executor.abort();
    }

    /** Asks on a connection of its own if need be, as all of the pool's may be busy. */
    Standby standby(JdbcConnection busy) {
        long now = System.nanoTime();
        if (busy.standby.isKnown(now)) {
            return busy.standby.isPresent() ? Standby.PRESENT : Standby.ABSENT;
        }
        try {
            boolean present = inTime(() -> {
                var extra = new ConnectionFactory(settings.connectionFactoryConfiguration()).createConnection();
                try {
                    BaseConnection driver = extra.getConnection().unwrap(BaseConnection.class);
                    return new JdbcConnection(driver, driver.getQueryExecutor()).hasStandby();
                } finally {
                    extra.close();
                }
            });
            busy.standby.learn(present, now);
            return present ? Standby.PRESENT : Standby.ABSENT;
        } catch (ExecutionException refused) {
            return Standby.PRESENT; // For all we know.
        } catch (TimeoutException silent) {
            return Standby.UNREACHABLE;
        }
    }

    private boolean inTime(Callable<Boolean> work) throws ExecutionException, TimeoutException {
        try {
            return background.submit(work).get(CancelSchedule.CONFIRM_MS, MILLISECONDS);
        } catch (InterruptedException | RejectedExecutionException closing) {
            throw new TimeoutException();
        }
    }

    void close() {
        background.shutdown();
    }
}
