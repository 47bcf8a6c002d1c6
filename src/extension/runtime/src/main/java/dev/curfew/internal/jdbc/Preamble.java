package dev.curfew.internal.jdbc;

import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.sql.SqlStates;
import dev.curfew.internal.sql.StandbyStatus;
import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandler;
import org.postgresql.core.ResultHandlerDelegate;
import org.postgresql.core.SqlCommand;
import org.postgresql.core.Tuple;
import org.postgresql.core.v3.QueryExecutorImpl;
import org.postgresql.jdbc.PreferQueryMode;

/**
 * Commands of ours that travel ahead of the application's statement, in its round trip. The driver does that for its own
 * {@code BEGIN} and for nothing else, so the build has it call {@link #send} just after that.
 */
public final class Preamble {
    /** Hands one statement or batch to the driver. */
    interface Execution {
        void run(int flags) throws SQLException;
    }

    private static final Method SEND_ONE_QUERY = sendOneQuery();
    private static final ThreadLocal<Preamble> DUE = new ThreadLocal<>();

    /** It stays false in dev mode and tests, where Quarkus loads the driver as it is, past the build's changes. */
    private static volatile boolean driverHasCalled;

    /** The answer is a count, since the driver drops all rows that come during an update. */
    private static final List<String> ASK_FOR_STANDBY =
            List.of("DECLARE curfew_standby CURSOR FOR SELECT WHERE " + StandbyStatus.SQL, "MOVE ALL curfew_standby");

    private final List<String> commands = new ArrayList<>(3);
    private final JdbcConnection backend;
    private final long madeNanos = System.nanoTime();
    private Runnable whenAnswered = () -> {};

    /**
     * If so, they are one simple query, which is answered at once and fails alone. Otherwise they share the statement's
     * packets, which is cheaper, and its fate.
     */
    private boolean apart;

    private boolean begins;
    private int flags;
    private int unanswered;
    private boolean succeeded;

    Preamble(JdbcConnection backend) {
        this.backend = backend;
        this.apart =
                backend.savesAutomatically(); // The driver's savepoint is a simple query, and would part them anyway.
    }

    /** Whether the driver will send them, and wait for their answers too. */
    static boolean fitsAhead(QueryExecutor driver, int flags) {
        return driverHasCalled
                && driver.getPreferQueryMode() != PreferQueryMode.SIMPLE
                && (flags & (QueryExecutor.QUERY_EXECUTE_AS_SIMPLE | QueryExecutor.QUERY_DESCRIBE_ONLY)) == 0;
    }

    /** Takes commands that yield no row, with a semicolon between them and none within. */
    void add(String sql) {
        commands.addAll(List.of(sql.split(";", -1)));
    }

    /** The driver's own BEGIN fails alone. If a cancel or a timeout ended that, the statement would commit by itself. */
    void beginInPlaceOfDriver() {
        begins = true;
    }

    /** Only outside a transaction. */
    void askForStandby() {
        commands.addAll(ASK_FOR_STANDBY);
        apart = true;
    }

    /** The action runs while the statement still does. */
    void whenAnswered(Runnable action) {
        whenAnswered = action;
        apart = true;
    }

    boolean hasSucceeded() {
        return succeeded;
    }

    void aheadOf(int statementFlags, Execution statement) throws SQLException {
        flags = statementFlags;
        if (begins) {
            commands.add(0, (flags & QueryExecutor.QUERY_READ_ONLY_HINT) == 0 ? "BEGIN" : "BEGIN READ ONLY");
            flags |= QueryExecutor.QUERY_SUPPRESS_BEGIN;
        }
        unanswered = commands.size();
        DUE.set(this);
        try {
            statement.run(flags);
        } finally {
            DUE.remove();
        }
    }

    /** Returns the handler for all answers. The first one given differs from the statement's own if the driver has sent a BEGIN. */
    public static ResultHandler send(ResultHandler results, ResultHandler own, QueryExecutor driver)
            throws IOException {
        if (!driverHasCalled) {
            driverHasCalled = true;
        }
        Preamble due = DUE.get();
        if (due == null) {
            return results;
        }
        DUE.remove();
        if (due.apart) {
            sendOne(driver, String.join(";", due.commands), QueryExecutor.QUERY_EXECUTE_AS_SIMPLE);
        } else {
            for (String command : due.commands) {
                sendOne(driver, command, QueryExecutor.QUERY_ONESHOT | QueryExecutor.QUERY_NO_METADATA);
            }
        }
        return due.new Answers(results, !results.equals(own));
    }

    private static void sendOne(QueryExecutor driver, String sql, int how) throws IOException {
        Query query = driver.wrap(List.of(new NativeQuery(sql, null, false, SqlCommand.BLANK)));
        try {
            SEND_ONE_QUERY.invoke(driver, query, query.createParameterList(), 0, 0, how);
        } catch (ReflectiveOperationException e) {
            throw new IOException(e.getCause()); // The driver then closes the connection.
        }
    }

    private static Method sendOneQuery() {
        try {
            String inDriver = QueryExecutorImpl.class.getPackageName();
            ClassLoader loader = QueryExecutorImpl.class.getClassLoader();
            Method method = QueryExecutorImpl.class.getDeclaredMethod(
                    "sendOneQuery",
                    Class.forName(inDriver + ".SimpleQuery", false, loader),
                    Class.forName(inDriver + ".SimpleParameterList", false, loader),
                    int.class,
                    int.class,
                    int.class);
            method.setAccessible(true);
            return method;
        } catch (ReflectiveOperationException changed) {
            throw new MissingHook(QueryExecutorImpl.class.getName() + ".sendOneQuery");
        }
    }

    /** Keeps our answers from the statement's own handler. */
    private final class Answers extends ResultHandlerDelegate {
        private boolean awaitsBegin;

        Answers(ResultHandler results, boolean awaitsBegin) {
            super(results);
            this.awaitsBegin = awaitsBegin;
        }

        @Override
        public void handleResultRows(Query from, Field[] fields, List<Tuple> rows, @Nullable ResultCursor cursor) {
            if (unanswered == 0) {
                super.handleResultRows(from, fields, rows, cursor);
            } else if ((flags & QueryExecutor.QUERY_BOTH_ROWS_AND_STATUS) == 0) {
                answered(1);
            }
        }

        @Override
        public void handleCommandStatus(String status, long count, long insertedOid) {
            if (unanswered == 0 || awaitsBegin) {
                awaitsBegin = false;
                super.handleCommandStatus(status, count, insertedOid);
                return;
            }
            if (status.startsWith("MOVE")) {
                backend.standby.learn(count > 0, madeNanos);
            }
            answered(1);
        }

        /** If they are apart and in no transaction, the statement runs all the same, and may commit. Its own result must then stand. */
        @Override
        public void handleError(SQLException error) {
            boolean ours = unanswered > 0;
            if (!ours
                    || !apart
                    || awaitsBegin
                    || backend.inTransaction()
                    || !SqlStates.ranOutOfTime(error.getSQLState())) {
                super.handleError(error);
            }
            if (ours) {
                answered(unanswered);
            }
            succeeded &= apart && !ours;
        }

        private void answered(int count) {
            unanswered -= count;
            if (unanswered == 0) {
                succeeded = true;
                whenAnswered.run();
            }
        }
    }
}
