package dev.curfew.postgres;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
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
    private final Tuple arguments;

    /** Null while the scope is idle. */
    private final Tracing.@Nullable Span parent;

    Query(Scope scope, String sql, Tuple arguments) {
        this.scope = scope;
        this.sql = sql;
        this.arguments = arguments;
        this.parent = scope.isIdle() ? null : scope.span();
    }

    Future<RowSet<Row>> run(Loan loan) {
        return loan.run(sql, session -> {
            Future<RowSet<Row>> rows = session.connection.preparedQuery(sql).execute(arguments);
            long startNanos = System.nanoTime();
            return Tracing.Span.NONE.equals(parent) ? rows : rows.andThen(result -> trace(session, result, startNanos));
        });
    }

    /** A broken constraint is an answer and no error: it is how a repeat finds its key. */
    private void trace(Session session, AsyncResult<RowSet<Row>> result, long startNanos) {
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
        if (scope.budget().millis() != Budget.NONE) {
            span.with(Tracing.BUDGET, NANOSECONDS.toMillis(scope.deadlineNanos() - startNanos));
        }
        String state = SqlFailures.state(result.cause());
        if (!state.isEmpty()) {
            span.with("db.response.status_code", state);
        }
        span.end(result.succeeded() || state.startsWith("23") ? null : SqlFailures.label(result.cause()));
    }
}
