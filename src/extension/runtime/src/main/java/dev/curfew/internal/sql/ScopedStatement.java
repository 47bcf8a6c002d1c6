package dev.curfew.internal.sql;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * One statement, with what it has to obey. Each has its own, since the request, its clean-up and its exempt work can all
 * use one connection.
 */
public record ScopedStatement(SqlTraits sql, @Nullable StopToken token, boolean exempt) {
    /** A statement that a stop does not refuse needs some time, though its budget is spent. */
    private static final long LEAST_TO_RESET_MS = 1000;

    public static ScopedStatement of(SqlTraits sql, @Nullable AbstractScope by) {
        return new ScopedStatement(sql, by == null ? null : by.token(), by != null && by.isExempt());
    }

    public boolean isBound() {
        return StopToken.isBinding(token);
    }

    /** What its {@code statement_timeout} should cover. */
    public long millisLeft(long now) {
        long leftMs = StopToken.millisLeft(token, now);
        return sql.onlyTouchesSession() ? Math.max(leftMs, LEAST_TO_RESET_MS) : leftMs;
    }

    public long maxStatementMs() {
        return token == null ? Budget.NONE : token.scope().operation().maxStatementMs();
    }

    /** The 504 for a statement that Postgres has ended after this time, if that is the operation's longest. */
    @Nullable
    Problem tooLong(long tookNanos) {
        if (token == null || !isBound() || tookNanos / 1_000_000 + 1 < maxStatementMs()) {
            return null;
        }
        AbstractScope scope = token.scope();
        String reached = scope.operation().maxStatementSetting() + " of " + maxStatementMs() + " ms";
        return scope.own(new Budget(scope.budget().millis(), false)
                .exceeded(Stage.DATABASE, "A statement reached " + reached + ".")
                .because("SQLSTATE 57014 at " + reached));
    }
}
