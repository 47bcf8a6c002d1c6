package dev.curfew.internal.jdbc;

import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.sql.SqlTraits;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOperation;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.ParameterList;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandler;
import org.postgresql.core.ResultHandlerDelegate;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.BatchResultHandler;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.ByteStreamWriter;
import org.postgresql.util.StreamWrapper;

/**
 * Stands between a pooled connection and its socket. All that the driver sends goes through its
 * {@code QueryExecutor}: statements, a cursor's pages, {@code COPY}, large objects and commits. So the application keeps
 * Agroal's own connection, and nothing that it unwraps leads around us. The build makes a subclass that passes every
 * other method on.
 */
public abstract class QueryExecutorWrapper implements QueryExecutor {
    protected final QueryExecutor stock;
    final JdbcConnection backend;

    protected QueryExecutorWrapper(BaseConnection driver, QueryExecutor stock) {
        this.stock = stock;
        this.backend = new JdbcConnection(driver, stock);
    }

    /** Puts a wrapper into the connection, unless it has one. */
    static JdbcConnection install(
            Connection pooled, BiFunction<BaseConnection, QueryExecutor, QueryExecutorWrapper> wrappers)
            throws SQLException {
        PgConnection driver = pooled.unwrap(PgConnection.class);
        if (driver.getQueryExecutor() instanceof QueryExecutorWrapper known) {
            return known.backend;
        }
        QueryExecutorWrapper wrapper = wrappers.apply(driver, driver.getQueryExecutor());
        try {
            Field field = PgConnection.class.getDeclaredField("queryExecutor");
            field.setAccessible(true);
            field.set(driver, wrapper);
        } catch (ReflectiveOperationException changed) {
            throw new SQLException(
                    new MissingHook("field queryExecutor that can be set in PgConnection").initCause(changed));
        }
        return wrapper.backend;
    }

    /** Null unless it is one of ours. */
    static @Nullable JdbcConnection backendOf(Connection raw) {
        try {
            BaseConnection driver = raw instanceof BaseConnection own
                    ? own
                    : raw.isWrapperFor(BaseConnection.class) ? raw.unwrap(BaseConnection.class) : null;
            return driver != null && driver.getQueryExecutor() instanceof QueryExecutorWrapper wrapper
                    ? wrapper.backend
                    : null;
        } catch (SQLException closed) {
            return null;
        }
    }

    /** The driver neither commits nor rolls back what it takes for no transaction. */
    @Override
    public final TransactionState getTransactionState() {
        JdbcLease lease = backend.leaseToObey();
        return lease != null && lease.isDoomed() ? TransactionState.FAILED : stock.getTransactionState();
    }

    @Override
    public final void execute(
            Query query, @Nullable ParameterList values, ResultHandler results, int maxRows, int fetchSize, int flags)
            throws SQLException {
        execute(query, values, results, maxRows, fetchSize, flags, false);
    }

    @Override
    public final void execute(
            Query query,
            @Nullable ParameterList values,
            ResultHandler results,
            int maxRows,
            int fetchSize,
            int flags,
            boolean adaptive)
            throws SQLException {
        if (backend.isUntouched()) {
            stock.execute(query, values, results, maxRows, fetchSize, flags, adaptive);
            return;
        }
        backend.run(new Command(SqlTraits.of(query.getNativeSql()), begins(flags), Preamble.fitsAhead(stock, flags)) {
            @Override
            void send(boolean mayBeRepeated) throws SQLException {
                ResultHandler handler = mayBeRepeated ? new FirstTry(results) : results;
                backend.withPreamble(
                        flags, sent -> stock.execute(query, values, handler, maxRows, fetchSize, sent, adaptive));
            }

            @Override
            boolean isRepeatable() {
                return query.getSubqueries() == null && (values == null || !holdsStream(values));
            }

            @Override
            void pretend() throws SQLException {
                results.handleCommandStatus("ROLLBACK", 0, 0);
                results.handleCompletion();
            }
        });
    }

    @Override
    public final void execute(
            Query[] queries,
            @Nullable ParameterList[] values,
            BatchResultHandler results,
            int maxRows,
            int fetchSize,
            int flags)
            throws SQLException {
        execute(queries, values, results, maxRows, fetchSize, flags, false);
    }

    @Override
    public final void execute(
            Query[] queries,
            @Nullable ParameterList[] values,
            BatchResultHandler results,
            int maxRows,
            int fetchSize,
            int flags,
            boolean adaptive)
            throws SQLException {
        if (backend.isUntouched()) {
            stock.execute(queries, values, results, maxRows, fetchSize, flags, adaptive);
            return;
        }
        String all = Arrays.stream(queries).distinct().map(Query::getNativeSql).collect(Collectors.joining("\n;"));
        backend.run(new Command(SqlTraits.of(all), begins(flags), Preamble.fitsAhead(stock, flags)) {
            @Override
            void send(boolean mayBeRepeated) throws SQLException {
                backend.withPreamble(
                        flags, sent -> stock.execute(queries, values, results, maxRows, fetchSize, sent, adaptive));
            }
        });
    }

    @Override
    public final void fetch(ResultCursor cursor, ResultHandler results, int fetchSize, boolean adaptive)
            throws SQLException {
        backend.run(Command.of(SqlTraits.QUERY, false, () -> stock.fetch(cursor, results, fetchSize, adaptive)));
    }

    /** Large objects are read and written by these. */
    @Override
    @SuppressWarnings("deprecation")
    public final byte @Nullable [] fastpathCall(int function, ParameterList values, boolean suppressBegin)
            throws SQLException {
        var result = new byte[1][];
        backend.run(Command.of(
                SqlTraits.QUERY,
                !suppressBegin,
                () -> result[0] = stock.fastpathCall(function, values, suppressBegin)));
        return result[0];
    }

    @Override
    public final CopyOperation startCopy(String sql, boolean suppressBegin) throws SQLException {
        JdbcLease lease = backend.leaseToObey();
        if (lease != null) {
            return RunningCopy.start(lease, !suppressBegin, () -> stock.startCopy(sql, suppressBegin));
        }
        backend.run(Command.of(SqlTraits.QUERY, !suppressBegin, () -> {})); // Takes our timeouts off.
        return stock.startCopy(sql, suppressBegin);
    }

    private static boolean begins(int flags) {
        return (flags & QUERY_SUPPRESS_BEGIN) == 0;
    }

    private static boolean holdsStream(ParameterList values) {
        Object[] all = values.getValues();
        return all != null
                && Arrays.stream(all)
                        .anyMatch(value -> value instanceof StreamWrapper || value instanceof ByteStreamWriter);
    }

    /** Keeps an error from the statement's own handler, which would report it again after a second try. */
    private static final class FirstTry extends ResultHandlerDelegate {
        private @Nullable SQLException error;

        FirstTry(ResultHandler results) {
            super(results);
        }

        @Override
        public void handleError(SQLException next) {
            if (error == null) {
                error = next;
            } else {
                error.setNextException(next);
            }
        }

        @Override
        public @Nullable SQLException getException() {
            return error;
        }

        @Override
        public void handleCompletion() throws SQLException {
            if (error != null) {
                throw error;
            }
            super.handleCompletion();
        }
    }
}
