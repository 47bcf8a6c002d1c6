package dev.curfew.internal.reactive;

import dev.curfew.internal.sql.SqlStates;
import dev.curfew.postgres.Database;
import dev.curfew.problem.Problem;
import io.vertx.core.VertxException;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.pgclient.PgException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a Postgres error means, for the caller and for the connection. */
final class SqlFailures {
    static final Problem UNAVAILABLE = Problem.unavailable("database-unavailable", "The database is not available.");

    private static final Problem CONFLICT =
            Problem.unavailable("database-conflict", "The request lost to another that ran at the same time.");

    private SqlFailures() {}

    /** A statement_timeout and a cancel look the same. */
    static boolean isTimeout(@Nullable Throwable failure) {
        return state(failure).equals("57014");
    }

    /** A migration has changed a column under a prepared statement. The client prepares it anew next time. */
    static boolean isStalePlan(Throwable failure) {
        return failure instanceof PgException error
                && error.getSqlState().equals("0A000")
                && "RevalidateCachedQuery".equals(error.getRoutine());
    }

    /** The client reports a badly typed argument as a NoStackTraceThrowable. After anything else it cannot go on. */
    static boolean endsSession(Throwable failure) {
        return failure instanceof PgException
                ? state(failure).matches("(08|57P).*|25P03")
                : !(failure instanceof NoStackTraceThrowable);
    }

    /** As {@link Database} reports it. Errors in the SQL itself pass through, for the code that wrote it. */
    static Throwable forCaller(Throwable failure, boolean connectionLost) {
        String state = state(failure);
        if (state.matches("40001|40P01|55P03") || isStalePlan(failure)) {
            return CONFLICT.because(label(failure));
        }
        // 53 and 58: the server is out of memory or disk, or its disk has failed. 25006: it is no longer the primary.
        if (state.matches("(08|53|57|58).*|25006|25P03")
                || (connectionLost
                        && (failure instanceof IOException
                                || failure instanceof VertxException
                                || failure instanceof NoStackTraceThrowable))) {
            return unavailable(failure);
        }
        return withoutValues(failure);
    }

    static Problem unavailable(Throwable cause) {
        return cause instanceof Problem problem ? problem : UNAVAILABLE.because(label(cause));
    }

    /** Two kinds of message quote an argument, and a failure that the code does not handle is logged. */
    private static Throwable withoutValues(Throwable failure) {
        if (failure instanceof PgException error && error.getSqlState().startsWith("22")) {
            String message = error.getErrorMessage();
            return new PgException(
                    message.replaceFirst("(?s)[\"«„].*", "…"), error.getSeverity(), error.getSqlState(), message);
        }
        return failure instanceof NoStackTraceThrowable
                ? new IllegalArgumentException(String.valueOf(failure.getMessage())
                        .replaceFirst("(?s) and value = \\[.*] can not", " can not"))
                : failure;
    }

    /** As a keyed write may. */
    static boolean undidItself(Throwable failure) {
        return state(failure).equals("22P02")
                && String.valueOf(failure.getMessage()).contains(SqlStates.UNDO_MARK);
    }

    /** Never the message, which can quote a user's values. */
    static String label(Throwable failure) {
        return failure instanceof Problem problem
                ? problem.code()
                : failure instanceof PgException
                        ? "SQLSTATE " + state(failure)
                        : failure.getClass().getSimpleName();
    }

    static String state(@Nullable Throwable failure) {
        return failure instanceof PgException error ? error.getSqlState() : "";
    }
}
