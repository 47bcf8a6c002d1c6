package dev.curfew.internal.reactive;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.postgres.Database;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import org.jspecify.annotations.Nullable;

/** One statement of {@link Database}'s, with its span. */
final class Query {
    private final AbstractScope scope;
    private final String sql;
    private final @Nullable StopToken token;
    private final Tuple arguments;

    /** Null while the scope is idle. */
    private final Tracing.@Nullable Span parent;

    Query(AbstractScope scope, @Nullable StopToken token, String sql, Tuple arguments) {
        this.token = token;
        this.scope = scope;
        this.sql = sql;
        this.arguments = arguments;
        this.parent = scope.isIdle() ? null : scope.span();
    }

    /** Takes the lease from asking to giving back. Failures are as the caller should see them. */
    Future<RowSet<Row>> runAlone(ReactiveLease lease) {
        return lease.acquire().transform(lent -> {
            if (lent.failed()) {
                return Future.failedFuture(SqlFailures.unavailable(lent.cause()));
            }
            // A stale plan fails before the statement has done anything.
            return run(lease)
                    .transform(rows -> rows.failed() && SqlFailures.isStalePlan(rows.cause())
                            ? run(lease).transform(again -> giveBack(lease, again))
                            : giveBack(lease, rows));
        });
    }

    private static Future<RowSet<Row>> giveBack(ReactiveLease lease, AsyncResult<RowSet<Row>> rows) {
        lease.giveBack();
        return rows.succeeded()
                ? Future.succeededFuture(rows.result())
                : Future.failedFuture(lease.forCaller(rows.cause()));
    }

    Future<RowSet<Row>> run(ReactiveLease lease) {
        return lease.run(new ScopedStatement(SqlTraits.of(sql), token, scope.isExempt()), session -> {
            Future<RowSet<Row>> rows = session.client().preparedQuery(sql).execute(arguments);
            if (Tracing.Span.NONE.equals(parent)) {
                return rows;
            }
            long startNanos = System.nanoTime();
            return rows.andThen(result -> trace(session, result, startNanos));
        });
    }

    /** A broken constraint is an answer and no error: it is how a repeat finds its key. */
    void trace(ReactiveConnection session, AsyncResult<RowSet<Row>> result, long startNanos) {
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
