package dev.curfew.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Operations;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.problem.Problem;
import dev.curfew.queue.Lender;
import dev.curfew.telemetry.Meters;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import io.agroal.api.transaction.TransactionIntegration;
import io.agroal.pool.ConnectionFactory;
import io.quarkus.arc.Arc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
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

    final Operations operations = Arc.container().instance(Operations.class).get();
    final Lender<Object> permits;

    private final AgroalConnectionPoolConfiguration settings;
    private final BiFunction<BaseConnection, QueryExecutor, DriverFront> fronts;
    private final JtaTransactions transactions =
            Arc.container().instance(JtaTransactions.class).get();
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

    /** False behind a pooler in statement mode. Null until that has been tried. */
    private volatile @Nullable Boolean allowsTransactions;

    JdbcPool(String name, AgroalDataSource stock, BiFunction<BaseConnection, QueryExecutor, DriverFront> fronts) {
        this.settings = stock.getConfiguration().connectionPoolConfiguration();
        this.fronts = fronts;
        enlists = settings.transactionIntegration().getClass()
                != TransactionIntegration.none().getClass();
        Meters meters = Arc.container().instance(Meters.class).get();
        permits = new Lender<>(name, 0, false, meters);
        cancelSent = meters.counter("curfew.db.cancels.sent", "datasource", name);
        cancelUnconfirmed = meters.counter("curfew.db.cancels.unconfirmed", "datasource", name);
        for (int i = 0; i < settings.maxSize(); i++) {
            permits.add(new Object());
        }
    }

    /** Yields Agroal's own connection. Under a deadline it has a lease. */
    Connection borrow(Command.Source<Connection> fromAgroal) throws SQLException {
        Scope scope = Scope.find();
        Scope.checkNotKeyed(scope, "JDBC, which Hibernate ORM uses too,");
        StopToken token = scope == null ? null : scope.token();
        boolean bound = token != null || (scope != null && scope.isExempt());
        if (scope == null || !bound || settings.transactionIntegration().getTransactionAware() != null) {
            return withFront(fromAgroal.get()); // It has no deadline, or is the transaction's own and has its lease.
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
        var permit = new Permit(permits, token);
        try {
            Connection connection = permit.await(
                    () -> jta == null ? probed(fromAgroal) : withFront(fromAgroal.get()),
                    settings.acquisitionTimeout());
            Backend backend = DriverFront.install(connection, fronts);
            backend.lease = new JdbcLease(this, backend, scope, permit, jta);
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

    /** Every connection gets its front at once, since the driver's COPY and large objects keep the one that they find. */
    private Connection withFront(Connection connection) throws SQLException {
        if (!connection.isClosed()) {
            DriverFront.install(connection, fronts);
        }
        return connection;
    }

    /** Finds out, before the application has it, whether a pooler refuses transactions. That costs a connection. */
    private Connection probed(Command.Source<Connection> fromAgroal) throws SQLException {
        Connection connection = withFront(fromAgroal.get());
        if (allowsTransactions != null || !connection.getAutoCommit()) {
            return connection;
        }
        Backend backend = DriverFront.install(connection, fronts);
        boolean allowed;
        backend.lock.lock();
        try {
            backend.greet();
            allowed = !backend.isPooled() || backend.tryTransaction();
        } catch (SQLException lost) {
            return connection; // The application finds that out for itself.
        } finally {
            backend.lock.unlock();
        }
        allowsTransactions = allowed;
        if (allowed) {
            return connection;
        }
        backend.wire.abort();
        connection.close();
        return withFront(fromAgroal.get());
    }

    boolean allowsTransactions() {
        return !Boolean.FALSE.equals(allowsTransactions);
    }

    void inBackground(Runnable work) {
        try {
            background.execute(work);
        } catch (RejectedExecutionException closed) {
            // So are its connections.
        }
    }

    /** Returns whether the server has confirmed it, by closing that socket. The driver would wait 10 s, and not tell. */
    boolean cancel(Backend backend) {
        cancelSent.run();
        try {
            return inTime(() -> {
                backend.wire.sendQueryCancel();
                return true;
            });
        } catch (ExecutionException | TimeoutException unconfirmed) {
            return false;
        }
    }

    void giveUp(Backend backend) {
        cancelUnconfirmed.run();
        backend.wire.abort();
    }

    /** Asks on a connection of its own if need be, as all of the pool's may be busy. */
    Standby standby(Backend busy) {
        Boolean known = busy.standbyIfKnown();
        if (known != null) {
            return known ? Standby.PRESENT : Standby.ABSENT;
        }
        long now = System.nanoTime();
        try {
            boolean present = inTime(() -> {
                var extra = new ConnectionFactory(settings.connectionFactoryConfiguration()).createConnection();
                try {
                    BaseConnection driver = extra.getConnection().unwrap(BaseConnection.class);
                    return new Backend(driver, driver.getQueryExecutor()).hasStandby();
                } finally {
                    extra.close();
                }
            });
            busy.learnOfStandby(present, now);
            return present ? Standby.PRESENT : Standby.ABSENT;
        } catch (ExecutionException refused) {
            return Standby.PRESENT; // For all we know.
        } catch (TimeoutException silent) {
            return Standby.UNREACHABLE;
        }
    }

    private boolean inTime(Callable<Boolean> work) throws ExecutionException, TimeoutException {
        try {
            return background.submit(work).get(RunningStatement.CONFIRM_MS, MILLISECONDS);
        } catch (InterruptedException | RejectedExecutionException closing) {
            throw new TimeoutException();
        }
    }

    void close() {
        background.shutdown();
    }
}
