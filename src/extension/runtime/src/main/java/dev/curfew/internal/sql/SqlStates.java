package dev.curfew.postgres;

import org.jspecify.annotations.Nullable;

/** Internal: the SQLSTATEs that both the reactive client and JDBC act on. */
public final class SqlStates {
    private SqlStates() {}

    /** Of a statement or an idle transaction. A cancel looks the same. */
    public static boolean ranOutOfTime(@Nullable String state) {
        return "57014".equals(state) || "25P03".equals(state);
    }

    /** PgBouncer's answer to a {@code BEGIN} in statement mode. It has no SQLSTATE of its own. */
    public static boolean isStatementPooling(@Nullable String message) {
        return message != null && message.contains("statement pooling mode");
    }

    /** {@code VACUUM} and its kind, or a procedure that commits. */
    public static boolean needsAutocommit(@Nullable String state) {
        return "25001".equals(state) || "2D000".equals(state);
    }
}
