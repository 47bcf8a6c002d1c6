package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.postgres.SqlStates;
import dev.curfew.postgres.SqlText;
import dev.curfew.postgres.Timeouts;
import dev.curfew.problem.Problem;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Internal: one scope's use of a connection, until it is closed or its JTA transaction is complete. Once the scope has stopped,
 * the running statement is cancelled, the transaction rolls back, and nothing more is sent or committed.
 */
public final class JdbcLease implements Scope.Listener, Synchronization {
    public interface Step<T> {
        @Nullable
        T run() throws SQLException;
    }

    interface Command {
        void send() throws SQLException;
    }

    private static final long CANCEL_GRACE_MS = 10;
    private static final long CANCEL_AGAIN_MS = 40;

    /** A statement sent this long ago may have met a standby that has been configured for five seconds. */
    private static final long STALE_NANOS = 3_500_000_000L;

    /** One statement on the wire. */
    private record Running(String sql, boolean commitsItself, boolean standby, long sentNanos) {}

    private final JdbcPool pool;
    private final Scope scope;
    private final boolean managed;
    private final Permit permit;
    private volatile @Nullable Backend backend;

    // These are guarded by the backend's lock. Only the borrower's thread sets the first.
    private @Nullable Running running;
    private boolean committing;
    private boolean undone;

    JdbcLease(JdbcPool pool, Scope scope, boolean managed) {
        this.pool = pool;
        this.scope = scope;
        this.managed = managed;
        this.permit = new Permit(pool.permits, scope);
    }

    Connection acquire(Step<Connection> fromAgroal) throws SQLException {
        check();
        if (backend != null) {
            return requireNonNull(fromAgroal.run()); // The transaction's own connection.
        }
        scope.enter(Stage.QUEUE);
        Connection connection = null;
        try {
            if (!scope.listen(this)) {
                check();
            }
            connection = permit.await(fromAgroal);
            Backend lent = pool.backendOf(connection);
            lent.lendTo(this);
            backend = lent;
            if (managed) {
                pool.transactions.putResource(pool, this);
                pool.transactions.registerInterposedSynchronization(this);
            }
            if (scope.isStopped()) {
                check();
            }
            scope.enter(Stage.HANDLER);
            return connection;
        } catch (SQLException | RuntimeException e) {
            release();
            if (connection != null) {
                connection.close();
            }
            check();
            if (e instanceof Problem refusal) {
                throw refusal(refusal);
            }
            throw e;
        }
    }

    /**
     * A statement that would commit by itself gets a transaction of its own if a cancel could meet its commit, or a
     * pooler is in the way.
     */
    @Nullable
    Object run(String sql, Step<Object> statement) throws SQLException {
        Backend lent = requireNonNull(backend);
        boolean bound = scope.isBinding();
        long maxMs = scope.operation().maxStatementMs();
        boolean wrap = false;
        boolean standby = false;
        try {
            long now;
            lent.lock.lock();
            try {
                now = System.nanoTime();
                check(now);
                boolean alone = !lent.inTransaction() && lent.driver.getAutoCommit();
                standby = bound && alone && lent.hasStandby(now);
                wrap = bound && alone && (standby || lent.pooled) && !SqlText.controlsTransaction(sql);
                running = new Running(sql, alone && !wrap, standby, now);
                scope.enter(Stage.DATABASE);
                long leftMs = bound ? scope.millisLeft(now) : Budget.NONE;
                if (wrap) {
                    lent.begin(leftMs, maxMs);
                } else {
                    lent.fit(leftMs, maxMs);
                }
            } finally {
                lent.lock.unlock();
            }
            Object result = send(statement, now);
            if (Timeouts.mayBeChangedBy(sql)) {
                lent.learnOwnTimeout();
            }
            if (wrap) {
                commit(() -> lent.send("COMMIT"));
            } else if (lent.inTransaction()) {
                check();
            }
            return result;
        } catch (SQLException e) {
            if (!wrap) {
                throw e;
            }
            quietly(lent::rollBack);
            if (!SqlStates.needsAutocommit(e.getSQLState())) {
                throw e;
            }
            setRunning(new Running(sql, true, standby, System.nanoTime()));
            quietly(() -> lent.fit(scope.millisLeft(), maxMs));
            return send(statement, System.nanoTime());
        } finally {
            if (running != null) {
                setRunning(null);
            }
            scope.enter(Stage.HANDLER);
        }
    }

    private @Nullable Object send(Step<Object> statement, long sentNanos) throws SQLException {
        check();
        try {
            return statement.run();
        } catch (SQLException e) {
            if (SqlStates.ranOutOfTime(e.getSQLState()) && scope.isBinding()) {
                check();
                if (scope.hasDeadline()
                        && (System.nanoTime() - sentNanos) / 1_000_000 + 1
                                >= scope.operation().maxStatementMs()) {
                    throw refusal(pool.operations.statementTooLong(scope));
                }
            }
            throw e;
        } finally {
            setRunning(null);
        }
    }

    /** Taking the lock waits for a cancel that is on its way, so that none can hit what is sent next. */
    private void setRunning(@Nullable Running next) {
        Backend lent = requireNonNull(backend);
        lent.lock.lock();
        try {
            running = next;
        } finally {
            lent.lock.unlock();
        }
    }

    /** Under the lock, no cancel is sent. */
    private void quietly(Command command) throws SQLException {
        Backend lent = requireNonNull(backend);
        lent.lock.lock();
        try {
            command.send();
        } finally {
            lent.lock.unlock();
        }
    }

    boolean hasWorkToCommit() {
        Backend lent = requireNonNull(backend);
        return lent.inTransaction() && !managed;
    }

    void commit(Command commit) throws SQLException {
        quietly(() -> {
            if (!managed && reasonToStop() != null) {
                requireNonNull(backend).rollBack();
            }
            check();
            commit.send();
            requireNonNull(backend).timeouts.inTransaction(false);
        });
    }

    /** A rollback to a savepoint may have undone our timeouts. */
    void rolledBack() {
        Backend lent = requireNonNull(backend);
        lent.timeouts.inTransaction(lent.inTransaction());
        if (lent.inTransaction()) {
            lent.timeouts.forget();
        }
    }

    /** Agroal would commit an open transaction as it resets the connection. */
    void close(Connection stock) throws SQLException {
        try (stock) {
            if (!managed && !stock.isClosed()) {
                quietly(() -> {
                    Backend lent = requireNonNull(backend);
                    if (lent.inTransaction() && reasonToStop() != null) {
                        lent.rollBack();
                    }
                    lent.borrower = null;
                });
            }
        } finally {
            if (!managed) {
                release();
            }
        }
    }

    @Override
    public void beforeCompletion() {
        Backend lent = requireNonNull(backend);
        lent.lock.lock();
        try {
            committing = true;
            if (reasonToStop() != null || undone) {
                pool.transactions.setRollbackOnly();
            }
        } finally {
            lent.lock.unlock();
        }
    }

    @Override
    public void afterCompletion(int status) {
        release();
    }

    private void release() {
        scope.forget(this);
        permit.release(scope.isBinding() && scope.isStopped());
    }

    @Override
    public void stop(Problem reason) {
        permit.stop(reason, scope.isBinding());
        Backend lent = backend;
        if (lent != null && scope.isBinding() && !pool.cancellers.isShutdown()) {
            pool.cancellers.execute(() -> undo(lent));
        }
    }

    /** Cancels until the statement has ended, and then rolls back, since the application's thread may be busy for long. */
    private void undo(Backend lent) {
        for (long waitMs = CANCEL_GRACE_MS, tries = 0; ; waitMs = CANCEL_AGAIN_MS << Math.min(tries, 6), tries++) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(waitMs));
            lent.lock.lock();
            try {
                Running now = running;
                if (!equals(lent.borrower) || (now == null && committing)) {
                    return;
                } else if (now == null) {
                    undone = true;
                    lent.rollBack();
                    return;
                } else if (mayBeCancelled(now)) {
                    (tries == 5 ? pool.cancelUnconfirmed : pool.cancelSent).run();
                    lent.driver.cancelQuery(); // It returns once the server has closed that socket.
                }
            } catch (SQLException lost) {
                return; // The application's thread finds that out for itself.
            } finally {
                lent.lock.unlock();
            }
        }
    }

    private boolean mayBeCancelled(Running statement) {
        if (SqlText.isCommit(statement.sql()) || (statement.standby() && statement.commitsItself())) {
            return false;
        }
        boolean unsure = statement.commitsItself()
                ? System.nanoTime() - statement.sentNanos() > STALE_NANOS
                : SqlText.controlsTransaction(statement.sql());
        return !unsure || !pool.mayHaveStandby();
    }

    private @Nullable Problem reasonToStop() {
        return reasonToStop(System.nanoTime());
    }

    private @Nullable Problem reasonToStop(long now) {
        return scope.isBinding() ? scope.reasonToStop(now) : null;
    }

    /** Code that swallows the exception must not commit what came before it. */
    private void check() throws SQLException {
        check(System.nanoTime());
    }

    private void check(long now) throws SQLException {
        Problem reason = reasonToStop(now);
        if (reason != null) {
            if (managed && pool.transactions.getTransactionStatus() == Status.STATUS_ACTIVE) {
                pool.transactions.setRollbackOnly();
            }
            throw refusal(reason);
        }
    }

    private static SQLException refusal(Problem reason) {
        return new SQLTimeoutException(reason.summary(), "57014", reason);
    }
}
