package dev.curfew.postgres;

import dev.curfew.problem.Problem;
import io.vertx.pgclient.PgException;

/** What a Postgres error means, for the caller and for the connection. */
final class SqlFailures {
    static final Problem UNAVAILABLE = Problem.unavailable("database-unavailable", "The database is not available.");
    static final Problem OVERLOADED = Problem.unavailable("overloaded", "The service is too busy to finish in time.");

    private SqlFailures() {}

    /** A statement_timeout and a cancel look the same. */
    static boolean isTimeout(Throwable failure) {
        return state(failure).equals("57014");
    }

    /** The server is going away, has ended the session, or is no longer the primary. */
    static boolean endsSession(Throwable failure) {
        return state(failure).matches("(08|57P).*|25006|25P03");
    }

    /** Errors in the SQL itself pass through, for the code that wrote it. */
    static Throwable forCaller(Throwable failure) {
        if (state(failure).matches("40001|40P01|55P03")) { // lost to another transaction
            return OVERLOADED;
        }
        // 53 and 58: the server is out of memory or disk, or its disk has failed.
        return isTimeout(failure) || state(failure).matches("(53|58).*") ? UNAVAILABLE : failure;
    }

    /** Never the message, which can quote a user's values. */
    static String label(Throwable failure) {
        return failure instanceof Problem problem ? problem.code() : state(failure);
    }

    private static String state(Throwable failure) {
        return failure instanceof PgException error ? error.getSqlState() : "";
    }
}
