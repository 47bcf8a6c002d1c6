package dev.curfew.postgres;

import java.util.regex.Pattern;

/** Internal: what the text of a statement shows. A false alarm only makes the handling more careful. */
public final class SqlText {
    private static final String COMMENTS = "(?:\\s|--[^\\n]*+|/\\*.*?\\*/)*+";
    private static final Pattern CONTROL = Pattern.compile(
            "(?is)(?:^|;)" + COMMENTS + "(?:BEGIN|START|COMMIT|END|ROLLBACK|ABORT|PREPARE\\s+TRANSACTION)\\b");
    private static final Pattern COMMIT = Pattern.compile("(?is)" + COMMENTS + "(?:COMMIT|END)\\b");

    private SqlText() {}

    /** Whether it may begin or end a transaction. */
    public static boolean controlsTransaction(String sql) {
        return CONTROL.matcher(sql).find();
    }

    public static boolean isCommit(String sql) {
        return COMMIT.matcher(sql).lookingAt();
    }
}
