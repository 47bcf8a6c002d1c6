package dev.curfew.postgres;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
import dev.curfew.telemetry.Tracing;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import org.jspecify.annotations.Nullable;

/** One statement of {@link Database}'s, with its span. */
final class Query {
    private final Scope scope;
    private final String sql;
    private final @Nullable StopToken token;
    private final Tuple arguments;

    /** Null while the scope is idle. */
    private final Tracing.@Nullable Span parent;

    Query(Scope scope, @Nullable StopToken token, String sql, Tuple arguments) {
        this.token = token;
        this.scope = scope;
        this.sql = sql;
        this.arguments = arguments;
        this.parent = scope.isIdle() ? null : scope.span();
    }

    /** Takes the loan from asking to giving back. Failures are as the caller should see them. */
    Future<RowSet<Row>> runAlone(Loan loan) {
        return loan.acquire().transform(lent -> {
            if (lent.failed()) {
                return Future.failedFuture(SqlFailures.unavailable(lent.cause()));
            }
            // A stale plan fails before the statement has done anything.
            return run(loan)
                    .transform(rows -> rows.failed() && SqlFailures.isStalePlan(rows.cause())
                            ? run(loan).transform(again -> giveBack(loan, again))
                            : giveBack(loan, rows));
        });
    }

    private static Future<RowSet<Row>> giveBack(Loan loan, AsyncResult<RowSet<Row>> rows) {
        loan.release();
        return rows.succeeded()
                ? Future.succeededFuture(rows.result())
                : Future.failedFuture(loan.forCaller(rows.cause()));
    }

    Future<RowSet<Row>> run(Loan loan) {
        return loan.run(new Request(SqlTraits.of(sql), token, scope.isExempt()), session -> {
            Future<RowSet<Row>> rows = session.client().preparedQuery(sql).execute(arguments);
            if (Tracing.Span.NONE.equals(parent)) {
                return rows;
            }
            long startNanos = System.nanoTime();
            return rows.andThen(result -> trace(session, result, startNanos));
        });
    }

    /** A broken constraint is an answer and no error: it is how a repeat finds its key. */
    void trace(Session session, AsyncResult<RowSet<Row>> result, long startNanos) {
        if (Tracing.Span.NONE.equals(parent)) {
            return;
        }
        if (parent == null
                && result.succeeded()
                && (result.result().rowCount() == 0 || sql.regionMatches(true, 0, "SELECT", 0, 6))) {
            return;
        }
        Tracing.Span span = (parent == null ? scope.span() : parent)
                .child("postgres", startNanos)
                .with("db.system.name", "postgresql")
                .with("db.namespace", session.options.getDatabase())
                .with("db.query.text", sql)
                .with("server.address", session.options.getHost())
                .with("server.port", session.options.getPort());
        if (scope.hasDeadline()) {
            span.with(Tracing.BUDGET, NANOSECONDS.toMillis(scope.deadlineNanos() - startNanos));
        }
        String state = SqlFailures.state(result.cause());
        if (!state.isEmpty()) {
            span.with("db.response.status_code", state);
        }
        span.end(
                result.succeeded() || state.startsWith("23") || SqlFailures.undidItself(result.cause())
                        ? null
                        : SqlFailures.label(result.cause()));
    }
}
