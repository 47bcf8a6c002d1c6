package dev.curfew.internal.reactive;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.sql.PoolerMode;
import dev.curfew.internal.sql.StandbyStatus;
import dev.curfew.internal.sql.StatementPolicy;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.function.Supplier;

/** Asks one server what the {@link StatementPolicy} needs to know of it. */
final class ServerMonitor {
    private static final String STALLED =
            "EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query_start < now() - interval '3 s')";

    final StandbyStatus standby = new StandbyStatus();
    final PoolerMode pooler = new PoolerMode();

    private final Supplier<Future<?>> askAnew;
    private volatile boolean stalled;
    private Future<?> asking = Future.succeededFuture();

    /** The supplier asks on a connection of its own, for when all others have been busy too long to say. */
    ServerMonitor(Supplier<Future<?>> askAnew) {
        this.askAnew = askAnew;
    }

    /** Yields whether the session is read-only. */
    Future<Boolean> ask(ReactiveConnection session, long allowedMs) {
        long now = System.nanoTime();
        String sql = "SELECT current_setting('transaction_read_only') = 'on', " + StandbyStatus.SQL + ", "
                + (standby.isPresent() ? STALLED : "false");
        return session.control(sql, allowedMs).compose(rows -> {
            Row row = rows.iterator().next();
            boolean isNew = row.getBoolean(1) && !standby.isPresent();
            stalled = row.getBoolean(2);
            standby.learn(row.getBoolean(1), now);
            return isNew ? ask(session, allowedMs) : Future.succeededFuture(row.getBoolean(0));
        });
    }

    /** Fails behind a pooler in statement mode, which closes the connection. */
    Future<?> tryTransaction(ReactiveConnection session) {
        if (!session.pooled || !pooler.isUntried()) {
            return Future.succeededFuture();
        }
        var answer = new StringBuilder();
        session.socket.transcript = answer;
        return session.control("BEGIN", Budget.NONE)
                .compose(begun -> session.control("ROLLBACK", Budget.NONE))
                .andThen(tried -> {
                    session.socket.transcript = null;
                    if (tried.succeeded()) {
                        pooler.transactionWorked();
                    } else {
                        pooler.transactionFailed(answer.toString());
                    }
                });
    }

    /** Whether commits are piling up behind a standby that does not answer. */
    boolean isStalled() {
        return stalled;
    }

    /** It never fails. */
    synchronized Future<Boolean> mayHaveStandby() {
        if (standby.isKnown(System.nanoTime())) {
            return Future.succeededFuture(standby.isPresent());
        }
        if (asking.isComplete()) {
            asking = askAnew.get();
        }
        return asking.transform(asked -> Future.succeededFuture(standby.isPresent() || asked.failed()));
    }
}
