package dev.curfew.internal.jdbc;

import dev.curfew.internal.sql.SqlTraits;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOperation;
import org.postgresql.copy.CopyOut;

/** A {@code COPY}, which is one statement that goes on over many calls. */
final class RunningCopy implements InvocationHandler {
    private static final Set<String> SENDS = Set.of("writeToCopy", "flushCopy", "endCopy");

    private final JdbcLease lease;
    private final RunningStatement statement;
    private final CopyOperation copy;
    private boolean ended;

    private RunningCopy(JdbcLease lease, RunningStatement statement, CopyOperation copy) {
        this.lease = lease;
        this.statement = statement;
        this.copy = copy;
    }

    static CopyOperation start(JdbcLease lease, boolean begins, Command.Source<CopyOperation> source)
            throws SQLException {
        RunningStatement statement = lease.begin(SqlTraits.QUERY, begins, true, false);
        CopyOperation copy;
        try {
            copy = source.get();
        } catch (SQLException e) {
            throw lease.failed(statement, e);
        } catch (RuntimeException e) {
            lease.failed(statement, new SQLException(e));
            throw e;
        }
        Class<?> kind =
                copy instanceof CopyDual ? CopyDual.class : copy instanceof CopyIn ? CopyIn.class : CopyOut.class;
        return (CopyOperation) Proxy.newProxyInstance(
                kind.getClassLoader(), new Class<?>[] {kind}, new RunningCopy(lease, statement, copy));
    }

    /** Rows that come in are read until the cancel's error does, since the driver cannot skip them. */
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            if (!ended && SENDS.contains(method.getName()) && lease.mustStop(statement)) {
                copy.cancelCopy();
                throw new SQLException("The COPY was cancelled.", "57014");
            }
            Object result = pass(method, arguments);
            if (!ended && !copy.isActive()) {
                ended = true;
                if (method.getName().equals("cancelCopy")) {
                    lease.failed(statement, new SQLException("The application has cancelled the COPY."));
                } else {
                    lease.succeeded(statement);
                }
            }
            return result;
        } catch (SQLException e) {
            if (ended || (copy.isActive() && !statement.wasGivenUp())) {
                throw e;
            }
            ended = true;
            throw lease.failed(statement, e);
        }
    }

    private @Nullable Object pass(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(copy, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
