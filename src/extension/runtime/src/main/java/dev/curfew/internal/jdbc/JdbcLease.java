package dev.curfew.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.scope.TokenWatch;
import dev.curfew.internal.sql.ConnectionUse;
import dev.curfew.internal.sql.ConnectionUse.Review;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SqlStates;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.internal.sql.StatementPolicy;
import dev.curfew.internal.sql.StatementPolicy.Cancel;
import dev.curfew.internal.sql.StatementPolicy.Sender;
import dev.curfew.internal.sql.StatementPolicy.Situation;
import dev.curfew.internal.sql.StatementPolicy.Timeout;
import dev.curfew.problem.Problem;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One request's use of a connection, until Agroal takes it back. It sends each statement as its {@link ConnectionUse}
 * allows, with the timeouts that it needs. The backend's lock guards its state.
 */
final class JdbcLease {
    private final JdbcPool pool;
    private final JdbcConnection backend;
    private final AbstractScope scope;
    private final @Nullable JtaTransaction jta;
    private final ConnectionUse use;
    private final TokenWatch tokens = new TokenWatch(token -> new Watch());
    private volatile @Nullable RunningStatement running;
    private volatile boolean stopped;

    JdbcLease(JdbcPool pool, JdbcConnection backend, AbstractScope scope, @Nullable JtaTransaction jta) {
        this.pool = pool;
        this.backend = backend;
        this.scope = scope;
        this.jta = jta;
        this.use = new ConnectionUse(scope);
    }

    /** Any thread may ask. */
    boolean isCancellable() {
        RunningStatement statement = running;
        return statement != null && statement.request.isBound() && statement.isCancellable();
    }

    boolean wasStopped() {
        return stopped;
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
            RunningStatement statement =
                    begin(command.sql, command.begins, command.sql.isPlain() || repeatable, command.carries);
            if (!send(statement, command, statement.wrapped && repeatable)) {
                send(begin(command.sql, command.begins, false, false), command, false);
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
            throw statement.wrapped && failure instanceof BatchUpdateException batch ? undone(batch) : failure;
        } catch (RuntimeException | Error e) {
            failed(statement, new SQLException(e));
            throw e;
        }
        succeeded(statement);
        return true;
    }

    /** The driver takes the first parts of a long batch for committed, but they were in a transaction of ours. */
    private static BatchUpdateException undone(BatchUpdateException batch) {
        var counts = new int[batch.getUpdateCounts().length];
        Arrays.fill(counts, Statement.EXECUTE_FAILED);
        var whole = new BatchUpdateException(
                batch.getMessage(), batch.getSQLState(), batch.getErrorCode(), counts, batch.getCause());
        whole.setNextException(batch.getNextException());
        return whole;
    }

    /** Refuses a statement, or makes ready for it. It must then end in {@link #succeeded} or {@link #failed}. */
    RunningStatement begin(SqlTraits sql, boolean driverBegins, boolean mayWrap, boolean carries) throws SQLException {
        AbstractScope by = AbstractScope.findWithin(scope);
        if (!sql.rollsBack() && (jta == null || !jta.isCommitting())) {
            Checkpoints.reach(by, sql.commits() ? Point.COMMIT : Point.STATEMENT);
        }
        var statement = new RunningStatement(pool, backend, ScopedStatement.of(sql, by));
        ScopedStatement request = statement.request;
        backend.lock.lock();
        try {
            statement.carries = carries && !use.isDoomed();
            statement.inCallersTransaction = driverBegins || backend.inTransaction() || use.isDoomed();
            if (statement.inCallersTransaction || sql.controlsTransaction()) {
                use.join(jta == null ? null : jta.token);
                use.join(request.token());
                tokens.add(use.transaction());
            }
            tokens.add(request.token());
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
                        by != null && by.lifecycle().isInMethod() ? Sender.WAITS : Sender.MAY_LEAVE);
                check(statement); // It may have waited inside a pooler.
            } catch (SQLException e) {
                throw failed(statement, e);
            }
            backend.sending(sql);
            if (statement.carries) {
                backend.addMarker();
            }
            Cancel cancel = StatementPolicy.cancel(sql, statement.inCallersTransaction || statement.wrapped);
            if (backend.inTransaction() || !(statement.wrapped || backend.isPooled() || backend.savesAutomatically())) {
                statement.sending(cancel);
            } else {
                // A cancel that ended the BEGIN would let the statement commit by itself.
                backend.afterPreamble(() -> statement.sending(cancel));
            }
            return statement;
        } finally {
            backend.lock.unlock();
        }
    }

    /** Once the transaction manager has decided to commit, it is too late to refuse. */
    private void check(RunningStatement statement) throws SQLException {
        SqlTraits sql = statement.request.sql();
        boolean decided = jta != null && jta.isCommitting() && sql.controlsTransaction() && !use.isDoomed();
        Throwable reason = decided ? null : use.reasonToRefuse(statement.request, System.nanoTime());
        if (reason != null) {
            stopped = true;
            use.refused(sql, reason, statement.inCallersTransaction);
            throw new Refusal(reason);
        }
    }

    /** Sends what the {@link StatementPolicy} wants ahead of the statement. */
    private void prepare(RunningStatement statement, boolean driverBegins, boolean mayWrap, Sender sender)
            throws SQLException {
        ScopedStatement request = statement.request;
        SqlTraits sql = request.sql();
        if (use.isDoomed() && !sql.endsTransaction()) {
            // It must not fail, and must leave no more behind than it would have inside the transaction.
            backend.briefly(() -> {
                backend.greet();
                wrap(statement, sender);
            });
            return;
        }
        backend.greet();
        boolean mayCommit = !statement.inCallersTransaction && !sql.endsTransaction();
        var where = new Situation(
                statement.inCallersTransaction,
                backend.isPooled(),
                mayCommit && request.isBound() && (statement.carries ? backend.hadStandby() : backend.hasStandby()));
        Timeout timeout = StatementPolicy.timeout(sql, sender, where);
        if (mayWrap
                && pool.pooler.allowsTransactions()
                && StatementPolicy.needsTransaction(sql, request.isBound(), where)) {
            wrap(statement, sender);
        } else if (timeout != Timeout.UNCHANGED) {
            backend.fit(millisFor(request, timeout), request.maxStatementMs(), driverBegins, statement.carries);
        }
    }

    private void wrap(RunningStatement statement, Sender sender) throws SQLException {
        ScopedStatement request = statement.request;
        statement.wrapped = true;
        var inside = new Situation(true, backend.isPooled(), backend.standby.isPresent());
        backend.begin(
                millisFor(request, StatementPolicy.timeout(request.sql(), sender, inside)),
                request.maxStatementMs(),
                statement.carries);
    }

    private static long millisFor(ScopedStatement request, Timeout timeout) {
        return timeout == Timeout.FROM_BUDGET ? request.millisLeft(System.nanoTime()) : Budget.NONE;
    }

    boolean mustStop(RunningStatement statement) {
        return use.reasonToStop(statement.request, System.nanoTime()) != null;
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
        ScopedStatement request = statement.request;
        statement.sending(Cancel.NEVER);
        backend.lock.lock();
        try {
            backend.endPreamble();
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
        return SqlStates.ranOutOfTime(failure.getSQLState()) || statement.wasGivenUp()
                ? use.explain(statement.request, statement.startNanos, System.nanoTime())
                : null;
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

    /** See {@link ConnectionUse#review}. We do it ourselves, since the application's thread may be busy for long. */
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
            Review next = use.review(System.nanoTime());
            if (next == Review.LIFT_TIMEOUTS_FOR_NOW) {
                token.scope().lifecycle().when(Lifecycle.Due.ROLL_BACK, this::reviewSoon);
            }
            if (running != null || next == Review.CARRY_ON) {
                return; // A COPY ends first.
            } else if (next == Review.ROLL_BACK) {
                doom(requireNonNull(StopToken.reasonToStop(token)));
            } else {
                backend.briefly(() -> backend.fit(Budget.NONE, Budget.NONE, false, false));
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
                doom(reason != null ? reason : Stops.CALLER_GONE);
            }
            if (use.mustBeClosed()) {
                return false;
            } else if (use.mayHoldLocks() && !backend.isPooled() && !backend.executor.isClosed()) {
                backend.briefly(() ->
                        backend.driver.execSQLQuery(ConnectionUse.UNLOCK_ALL).close());
            }
            backend.returned();
            return !backend.executor.isClosed();
        } catch (SQLException lost) {
            return false;
        } finally {
            backend.lease = null;
            backend.lock.unlock();
            tokens.close();
        }
    }

    /** It is told on an event loop, so it must not wait for the backend's lock. */
    private final class Watch implements StopToken.Listener {

        @Override
        public void onStop(Problem reason) {
            RunningStatement statement = running;
            if (statement != null && mustStop(statement)) {
                statement.interrupt();
            }
            reviewSoon();
        }

        @Override
        public void onLifted() {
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
