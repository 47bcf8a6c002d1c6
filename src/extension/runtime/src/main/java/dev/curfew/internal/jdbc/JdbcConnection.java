package dev.curfew.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.sql.PoolerMode;
import dev.curfew.internal.sql.SessionTimeouts;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.internal.sql.StandbyStatus;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.BaseStatement;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.AutoSave;

/** One physical connection, through its borrowers: what we have set on it, and the SQL of our own that it takes. */
final class JdbcConnection {

    final BaseConnection driver;
    final QueryExecutor executor;
    final StandbyStatus standby = new StandbyStatus();

    /** Whoever sends holds it. What is sent while it is held is our own SQL, and passes the wrapper untouched. */
    final ReentrantLock lock = new ReentrantLock();

    /** Null while its borrower has no deadline, and while it is idle. */
    volatile @Nullable JdbcLease lease;

    /** Gives up its borrower's permit, if that has one. */
    volatile @Nullable Runnable releasePermit;

    /** Whether Agroal has lent it. */
    volatile boolean borrowed;

    /** A command that goes with the borrower's next statement that can take it. See {@link KeyedWork#markTransaction}. */
    volatile @Nullable String marker;

    // These are guarded by the lock. Until a borrower has had a deadline, nothing is known and nothing has been set.
    private volatile @Nullable SessionTimeouts timeouts;
    private boolean pooled;
    private boolean restored = true;

    /** Whether they are restored for the open transaction alone. */
    private boolean lifted;

    private @Nullable Preamble preamble;

    JdbcConnection(BaseConnection driver, QueryExecutor executor) {
        this.driver = driver;
        this.executor = executor;
    }

    @Nullable
    JdbcLease leaseToObey() {
        return lock.isHeldByCurrentThread() ? null : lease;
    }

    /** Whether a command can go straight to the socket. */
    boolean isUntouched() {
        return (timeouts == null && lease == null && marker == null) || lock.isHeldByCurrentThread();
    }

    void run(Command command) throws SQLException {
        JdbcLease current = lease;
        if (isUntouched()) {
            command.send(false);
        } else if (current != null) {
            current.run(command);
        } else {
            runUnbound(command);
        }
    }

    /** For a borrower with no deadline, or for the pool's own interceptors, which get the connection's own timeouts. */
    private void runUnbound(Command command) throws SQLException {
        lock.lock();
        try {
            if (!restored && !lifted && !command.sql.isEmpty()) {
                fit(Budget.NONE, Budget.NONE, command.begins && command.carries, command.carries);
                lifted = inTransaction() || (command.begins && command.carries);
                restored = !lifted;
            }
            if (timeouts != null) {
                timeouts.passed(command.sql);
            }
            if (command.carries) {
                addMarker();
            }
            command.send(false);
        } finally {
            if (lifted && (!inTransaction() || command.sql.mayEndTransaction())) {
                lifted = false;
                requireNonNull(timeouts).inTransaction(false); // A chained commit has begun another.
            }
            lock.unlock();
        }
    }

    /** Call it before the first statement under a deadline. */
    void greet() throws SQLException {
        if (timeouts == null) {
            long now = System.nanoTime();
            try (ResultSet row = query(SessionTimeouts.GREETING + ", " + StandbyStatus.SQL)) {
                standby.learn(row.getBoolean(4), now);
                pooled = row.getInt(1) != driver.getBackendPID();
                timeouts = new SessionTimeouts(row.getString(2), row.getString(3));
            }
        }
    }

    /** Behind a pooler, each transaction may get another backend, so nothing is set for the session. */
    boolean isPooled() {
        return pooled;
    }

    boolean inTransaction() {
        return executor.getTransactionState() != TransactionState.IDLE;
    }

    /** Whether the driver's {@code autosave} is on. */
    boolean savesAutomatically() {
        return executor.getAutoSave() != AutoSave.NEVER;
    }

    /** After a savepoint, the application could no longer set its transaction's isolation. */
    private void withoutSavepoint(Command.Action ours) throws SQLException {
        AutoSave own = executor.getAutoSave();
        executor.setAutoSave(AutoSave.NEVER);
        try {
            ours.run();
        } finally {
            executor.setAutoSave(own);
        }
    }

    /**
     * Sets the timeouts for the next statement, if those in force do not fit.
     *
     * @param carried whether that statement takes the command along
     */
    void fit(long leftMs, long maxMs, boolean driverBegins, boolean carried) throws SQLException {
        SessionTimeouts known = requireNonNull(timeouts);
        boolean begins = driverBegins && !inTransaction();
        known.inTransaction(inTransaction());
        if (executor.getTransactionState() == TransactionState.FAILED) {
            known.forget();
            return;
        }
        showTimeoutsIfNeeded();
        if (begins && carried) {
            known.inTransaction(true);
            send(known.fit(leftMs, maxMs, false), true);
            if (!pooled && !savesAutomatically()) {
                preamble().beginInPlaceOfDriver();
            }
        } else if (begins && leftMs != Budget.NONE) {
            known.inTransaction(true);
            try (Statement first = driver.createStatement()) { // The driver sends its BEGIN ahead of this.
                withoutSavepoint(() -> first.execute(requireNonNullElse(known.fit(leftMs, maxMs, false), "")));
            }
        } else if (!pooled || inTransaction()) {
            restored &= leftMs == Budget.NONE;
            send(known.fit(leftMs, maxMs, false), carried);
        }
    }

    /** Opens a transaction of our own, behind the driver's back. */
    void begin(long leftMs, long maxMs, boolean carried) throws SQLException {
        SessionTimeouts known = requireNonNull(timeouts);
        known.inTransaction(false);
        showTimeoutsIfNeeded();
        known.inTransaction(true);
        String set = known.fit(leftMs, maxMs, false);
        send(set == null ? "BEGIN" : "BEGIN; " + set, carried);
    }

    private void send(@Nullable String sql, boolean carried) throws SQLException {
        if (sql != null && carried) {
            preamble().add(sql);
        } else if (sql != null) {
            send(sql);
        }
    }

    private Preamble preamble() {
        if (preamble == null) {
            preamble = new Preamble(this);
        }
        return preamble;
    }

    /** Call it only for a statement that takes a preamble along. */
    void addMarker() {
        String sql = marker;
        marker = null;
        if (sql != null) {
            preamble().add(sql);
        }
    }

    /** Runs the action once the next statement's preamble has been answered, or now if it has none. */
    void afterPreamble(Runnable action) {
        if (preamble == null) {
            action.run();
        } else {
            preamble.whenAnswered(action);
        }
    }

    void withPreamble(int flags, Preamble.Execution statement) throws SQLException {
        if (preamble == null) {
            statement.run(flags);
            return;
        }
        try {
            preamble.aheadOf(flags, statement);
        } finally {
            endPreamble();
        }
    }

    /** Call it too if the statement is not sent after all. */
    void endPreamble() {
        if (preamble != null && !preamble.hasSucceeded() && timeouts != null) {
            timeouts.forget();
            restored = false;
        }
        preamble = null;
    }

    void sending(SqlTraits sql) {
        requireNonNull(timeouts).sending(sql);
    }

    /** A statement of the application's has succeeded. */
    void sent(SqlTraits sql) throws SQLException {
        requireNonNull(timeouts).ran(sql, inTransaction());
        if (sql.setsTimeout()) {
            showTimeoutsIfNeeded();
        }
    }

    private void showTimeoutsIfNeeded() throws SQLException {
        if (!requireNonNull(timeouts).needsShow() || executor.isClosed()) {
            return;
        }
        try (var show = (BaseStatement) driver.createStatement()) {
            withoutSavepoint(() -> show.executeWithFlags(
                    SessionTimeouts.SHOW, QueryExecutor.QUERY_SUPPRESS_BEGIN | QueryExecutor.QUERY_ONESHOT));
            String statement = firstText(show.getResultSet());
            show.getMoreResults();
            requireNonNull(timeouts).shown(statement, firstText(show.getResultSet()));
        }
    }

    private static String firstText(ResultSet rows) throws SQLException {
        rows.next();
        return rows.getString(1);
    }

    /** The lease is over. What its borrower has read of our timeouts means nothing to the next. */
    void returned() throws SQLException {
        SessionTimeouts known = timeouts;
        if (known != null) {
            known.inTransaction(inTransaction());
            showTimeoutsIfNeeded();
            known.returned();
        }
    }

    void rollBack() throws SQLException {
        if (inTransaction() && !executor.isClosed()) {
            briefly(() -> send("ROLLBACK"));
        }
    }

    /** For a command that is quick, and that no stop watches over. If the network is silent, the connection is closed. */
    void briefly(Command.Action action) throws SQLException {
        try {
            int ownMs = executor.getNetworkTimeout();
            executor.setNetworkTimeout(
                    ownMs > 0 ? Math.min(ownMs, CancelSchedule.CONFIRM_MS) : CancelSchedule.CONFIRM_MS);
            try {
                action.run();
            } finally {
                if (!executor.isClosed()) {
                    executor.setNetworkTimeout(ownMs);
                }
            }
        } catch (IOException lost) {
            throw new SQLException("The connection has been lost.", "08006", lost);
        }
    }

    /** A pooler in statement mode closes this connection for it. */
    void tryTransaction(PoolerMode pooler) {
        try {
            if (pooled) {
                send("BEGIN");
                send("ROLLBACK");
            }
            pooler.transactionWorked();
        } catch (SQLException e) {
            pooler.transactionFailed(e.getMessage());
        }
    }

    /** What the server last said. The statement takes the question along, and a stop has the new answer before it cancels. */
    boolean hadStandby() {
        if (!pooled && standby.isDue(System.nanoTime())) {
            preamble().askForStandby();
        }
        return standby.isPresent();
    }

    /** Asks the server, unless it has only just said. */
    boolean hasStandby() throws SQLException {
        long now = System.nanoTime();
        if (standby.isDue(now)) {
            try (ResultSet row = query("SELECT " + StandbyStatus.SQL)) {
                standby.learn(row.getBoolean(1), now);
            }
        }
        return standby.isPresent();
    }

    /** Neither this nor {@link #query} makes the driver begin a transaction. */
    void send(String sql) throws SQLException {
        try {
            withoutSavepoint(() -> driver.execSQLUpdate(sql));
        } catch (SQLException e) {
            if (timeouts != null) {
                timeouts.forget();
            }
            throw e;
        } finally {
            if (timeouts != null) {
                timeouts.inTransaction(inTransaction());
            }
        }
    }

    private ResultSet query(String sql) throws SQLException {
        ResultSet rows = driver.execSQLQuery(sql);
        rows.next();
        return rows;
    }
}
