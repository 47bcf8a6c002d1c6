package dev.curfew.internal.sql;

import org.jspecify.annotations.Nullable;

/** The SQLSTATEs that both the reactive client and JDBC act on. */
public final class SqlStates {
    /** A statement undoes its own writes by casting a text that begins like this to a number. That is no error. */
    public static final String UNDO_MARK = "unstored-";

    private SqlStates() {}

    /** Of a statement or an idle transaction. A cancel looks the same. */
    public static boolean ranOutOfTime(@Nullable String state) {
        return "57014".equals(state) || "25P03".equals(state);
    }

    /** {@code VACUUM} and its kind, or a procedure that commits. */
    public static boolean needsAutocommit(@Nullable String state) {
        return "25001".equals(state) || "2D000".equals(state);
    }
}
