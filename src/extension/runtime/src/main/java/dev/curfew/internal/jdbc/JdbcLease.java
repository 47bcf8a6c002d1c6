package dev.curfew.jdbc;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.postgres.ConnectionUse;
import dev.curfew.postgres.Request;
import dev.curfew.postgres.Request.Cancel;
import dev.curfew.postgres.SqlStates;
import dev.curfew.postgres.SqlTraits;
import dev.curfew.problem.Problem;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One request's use of a connection, until Agroal takes it back. It sends each statement as its {@link ConnectionUse}
 * allows, with the timeouts that it needs. The backend's lock guards its state.
 */
final class JdbcLease {
    private final JdbcPool pool;
    private final Backend backend;
    private final Scope scope;
    private final Permit permit;
    private final @Nullable JtaTransaction jta;
    private final ConnectionUse use = new ConnectionUse();
    private final List<Watch> watches = new CopyOnWriteArrayList<>();
    private volatile @Nullable RunningStatement running;
    private volatile boolean stopped;

    JdbcLease(JdbcPool pool, Backend backend, Scope scope, Permit permit, @Nullable JtaTransaction jta) {
        this.pool = pool;
        this.backend = backend;
        this.scope = scope;
        this.permit = permit;
        this.jta = jta;
    }

    boolean isDoomed() {
        return stopped && use.isDoomed();
    }

    void run(Command command) throws SQLException {
        backend.lock.lock();
        try {
            if (use.isDoomed() && command.sql.rollsBack()) {
                use.ended(false);
                command.pretend();
                return;
            }
            boolean repeatable = !command.sql.isPlain() && command.isRepeatable();
            RunningStatement statement = begin(command.sql, command.begins, command.sql.isPlain() || repeatable);
            if (!send(statement, command, statement.wrapped && repeatable)) {
                send(begin(command.sql, command.begins, false), command, false);
            }
        } finally {
            backend.lock.unlock();
        }
    }

    /** Returns false if it has changed nothing, and can run only outside a transaction of ours. */
    private boolean send(RunningStatement statement, Command command, boolean mayBeRepeated) throws SQLException {
        try {
            if (mustStop(statement)) {
                backend.briefly(() -> command.send(mayBeRepeated)); // It only resets something, or rolls back.
            } else {
                command.send(mayBeRepeated);
            }
        } catch (SQLException e) {
            SQLException failure = failed(statement, e);
            if (mayBeRepeated && SqlStates.needsAutocommit(failure.getSQLState())) {
                return false;
            }
            throw failure;
        } catch (RuntimeException | Error e) {
            failed(statement, new SQLException(e));
            throw e;
        }
        succeeded(statement);
        return true;
    }

    /** Refuses a statement, or makes ready for it. It must then end in {@link #succeeded} or {@link #failed}. */
    RunningStatement begin(SqlTraits sql, boolean driverBegins, boolean mayWrap) throws SQLException {
        Scope by = Scope.findWithin(scope);
        var statement = new RunningStatement(pool, backend, Request.of(sql, by));
        Request request = statement.request;
        backend.lock.lock();
        try {
            statement.inCallersTransaction = driverBegins || backend.inTransaction() || use.isDoomed();
            if (statement.inCallersTransaction || sql.controlsTransaction()) {
                use.join(jta == null ? null : jta.token);
                use.join(request.token());
                watch(use.transaction());
            }
            watch(request.token());
            running = statement; // Before the check, so that a stop finds it unless the check finds the stop.
            if (request.token() != null) {
                request.token().scope().lifecycle().beginWait();
                request.token().scope().enter(Stage.DATABASE);
            }
            try {
                check(statement);
                prepare(
                        statement,
                        driverBegins,
                        mayWrap,
                        by != null && by.lifecycle().isInMethod());
                check(statement); // It may have waited inside a pooler.
            } catch (SQLException e) {
                throw failed(statement, e);
            }
            backend.sending(sql);
            statement.sending(request.cancel(statement.inCallersTransaction || statement.wrapped));
            return statement;
        } finally {
            backend.lock.unlock();
        }
    }

    /** Once the transaction manager has decided to commit, it is too late to refuse. */
    private void check(RunningStatement statement) throws SQLException {
        SqlTraits sql = statement.request.sql();
        boolean decided = jta != null && jta.isCommitting() && sql.controlsTransaction() && !use.isDoomed();
        Throwable reason = decided ? null : use.reasonToRefuse(statement.request);
        if (reason != null) {
            stopped = true;
            use.refused(sql, reason, statement.inCallersTransaction);
            throw new Refusal(reason);
        }
    }

    /**
     * A timeout cannot be called back, and work on another thread may have been left to outlast the answer. So only the
     * method's own thread gets one. Nor does a statement that may commit inside itself and then wait for a standby.
     */
    private void prepare(RunningStatement statement, boolean driverBegins, boolean mayWrap, boolean inMethod)
            throws SQLException {
        Request request = statement.request;
        SqlTraits sql = request.sql();
        if (sql.commits() || sql.rollsBack()) {
            backend.greet();
            return;
        }
        long leftMs = inMethod ? request.millisLeft() : Budget.NONE;
        if (use.isDoomed()) {
            // It must not fail, and must leave no more behind than it would have inside the transaction.
            statement.wrapped = true;
            backend.briefly(() -> {
                backend.greet();
                backend.begin(leftMs, request.maxStatementMs());
            });
            return;
        }
        backend.greet();
        boolean standby = !statement.inCallersTransaction && request.isBound() && backend.hasStandby();
        statement.wrapped = !statement.inCallersTransaction
                && mayWrap
                && request.wantsTransaction(backend.isPooled(), standby)
                && pool.allowsTransactions();
        if (statement.wrapped) {
            backend.begin(leftMs, request.maxStatementMs());
        } else {
            backend.fit(standby && !sql.isPlain() ? Budget.NONE : leftMs, request.maxStatementMs(), driverBegins);
        }
    }

    boolean mustStop(RunningStatement statement) {
        return use.reasonToStop(statement.request) != null;
    }

    /** Throws if a stop has caught its transaction meanwhile, so that nothing takes it for done. */
    void succeeded(RunningStatement statement) throws SQLException {
        SqlTraits sql = statement.request.sql();
        statement.sending(Cancel.NEVER);
        backend.lock.lock();
        try {
            use.ran(sql, true, backend.inTransaction());
            if (use.isDoomed()) {
                backend.rollBack();
            } else {
                if (backend.inTransaction() && !sql.onlyTouchesSession() && mustStop(statement)) {
                    throw new SQLException("The statement's transaction was stopped.", "57014");
                }
                backend.sent(sql);
                if (statement.wrapped) {
                    backend.send("COMMIT");
                    use.ended(true);
                }
            }
            end(statement);
        } catch (SQLException e) {
            throw failed(statement, e);
        } finally {
            backend.lock.unlock();
        }
    }

    /** Returns what to throw: our own reason, if the failure is of our making. */
    SQLException failed(RunningStatement statement, SQLException failure) {
        Request request = statement.request;
        statement.sending(Cancel.NEVER);
        backend.lock.lock();
        try {
            Throwable reason = failure instanceof Refusal ? failure.getCause() : explain(statement, failure);
            if (reason != null && !(failure instanceof Refusal)) {
                stopped = true;
                use.stopped(reason, statement.inCallersTransaction);
            }
            if (use.isDoomed() && jta != null) {
                jta.doom();
            }
            if (reason != null || statement.wrapped) {
                try {
                    backend.rollBack();
                } catch (SQLException lost) {
                    failure.addSuppressed(lost);
                }
            }
            if (!(failure instanceof Refusal)) {
                use.ran(request.sql(), false, backend.inTransaction());
            }
            StopToken.reportFailure(request.token());
            return reason == null || failure instanceof Refusal ? failure : new Refusal(reason);
        } finally {
            end(statement);
            backend.lock.unlock();
        }
    }

    private @Nullable Throwable explain(RunningStatement statement, SQLException failure) {
        if (!SqlStates.ranOutOfTime(failure.getSQLState()) && !statement.wasGivenUp()) {
            return null;
        }
        Request request = statement.request;
        Throwable reason = use.reasonToStop(request);
        return reason == null
                        && request.token() != null
                        && request.tookTooLong(System.nanoTime() - statement.startNanos)
                ? pool.operations.statementTooLong(request.token().scope())
                : reason;
    }

    private void end(RunningStatement statement) {
        statement.end();
        running = null;
        StopToken token = statement.request.token();
        if (token != null) {
            token.scope().enter(Stage.HANDLER);
            token.scope().lifecycle().endWait();
        }
    }

    private void reviewSoon() {
        if (use.transaction() != null) {
            pool.inBackground(this::reviewTransaction);
        }
    }

    /** Rolls back a transaction that a stop has caught, since the application's thread may be busy for long. */
    private void reviewTransaction() {
        backend.lock.lock();
        try {
            StopToken token = use.transaction();
            if (!equals(backend.lease)
                    || token == null
                    || !backend.inTransaction()
                    || (jta != null && jta.isCommitting())) {
                return;
            }
            Problem reason = StopToken.reasonToStop(token);
            boolean putOff = reason != null && token.scope().lifecycle().putsOffRollBack(this::reviewSoon);
            if (running != null) {
                return; // A COPY, which ends first.
            } else if (reason != null && !putOff) {
                doom(reason);
            } else if (putOff || StopToken.unlessReleased(token) == null) {
                backend.briefly(() -> backend.fit(Budget.NONE, Budget.NONE, false)); // It goes on, for now or for good.
            }
        } catch (SQLException lost) {
            // The application's thread finds that out for itself.
        } finally {
            backend.lock.unlock();
        }
    }

    private void doom(Problem reason) throws SQLException {
        use.stopped(reason, true);
        stopped = true;
        if (jta != null) {
            jta.doom();
        }
        backend.rollBack();
    }

    /** Agroal is about to reset the connection, which commits what is open. Returns whether it is fit for its next user. */
    boolean close() {
        backend.lock.lock();
        try {
            StopToken token = use.transaction();
            Problem reason = StopToken.reasonToStop(token);
            if (running != null) {
                end(running);
                return false; // A COPY that was never finished.
            } else if (token != null && (reason != null || token.hasFailedEarly()) && backend.inTransaction()) {
                doom(reason != null ? reason : Scope.OVER);
            }
            if (use.mustBeClosed()) {
                return false;
            } else if (use.mayHoldLocks() && !backend.isPooled() && !backend.wire.isClosed()) {
                backend.briefly(() ->
                        backend.driver.execSQLQuery(ConnectionUse.UNLOCK_ALL).close());
            }
            backend.returned();
            return !backend.wire.isClosed();
        } catch (SQLException lost) {
            return false;
        } finally {
            backend.lease = null;
            backend.lock.unlock();
            watches.forEach(watch -> watch.token.forget(watch));
            permit.release(stopped);
        }
    }

    private void watch(@Nullable StopToken token) {
        if (token == null) {
            return;
        }
        for (Watch known : watches) {
            if (known.token.equals(token)) {
                return;
            }
        }
        var watch = new Watch(token);
        watches.add(watch);
        token.listen(watch);
    }

    /** It is told on an event loop, so it must not wait for the backend's lock. */
    private final class Watch implements StopToken.Listener {
        final StopToken token;

        Watch(StopToken token) {
            this.token = token;
        }

        @Override
        public void stop(Problem reason) {
            RunningStatement statement = running;
            if (statement != null && mustStop(statement)) {
                statement.interrupt();
            }
            reviewSoon();
        }

        @Override
        public void release() {
            reviewSoon();
        }
    }

    /** A stop or a refusal for load, as JDBC code expects a timeout to look. */
    static final class Refusal extends SQLTimeoutException {
        Refusal(Throwable reason) {
            super(reason instanceof Problem problem ? problem.summary() : reason.getMessage(), "57014", reason);
        }
    }
}
