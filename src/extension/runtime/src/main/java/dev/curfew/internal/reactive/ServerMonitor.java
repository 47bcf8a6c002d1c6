package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Internal: whether the commits of one server wait for a synchronous standby. A cancel would end that wait and make
 * the commit visible, though the standby lacks it. So while there is one, no statement is sent with its own commit.
 */
public final class Server {
    public static final String HAS_STANDBY =
            "coalesce(current_setting('synchronous_standby_names', true), '') <> '' AND NOT pg_is_in_recovery()";

    private static final String STALLED =
            "EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query_start < now() - interval '3 s')";
    private static final long FRESH_NANOS = 3_000_000_000L;

    private final Supplier<Future<?>> askAnew;
    private volatile boolean standby;
    private volatile boolean stalled;
    private volatile @Nullable Boolean transactions;
    private volatile long askedNanos;
    private Future<?> asking = Future.succeededFuture();

    /** The supplier asks on a connection of its own, for when all others have been busy too long to say. */
    Server(Supplier<Future<?>> askAnew) {
        this.askAnew = askAnew;
    }

    /** Yields whether the session is read-only. */
    Future<Boolean> ask(Session session, long allowedMs) {
        long now = System.nanoTime();
        String sql = "SELECT current_setting('transaction_read_only') = 'on', " + HAS_STANDBY + ", "
                + (standby ? STALLED : "false");
        return session.control(sql, allowedMs).compose(rows -> {
            Row row = rows.iterator().next();
            boolean isNew = row.getBoolean(1) && !standby;
            standby = row.getBoolean(1);
            stalled = row.getBoolean(2);
            askedNanos = now;
            return isNew ? ask(session, allowedMs) : Future.succeededFuture(row.getBoolean(0));
        });
    }

    /** False behind a pooler in statement mode. */
    boolean allowsTransactions() {
        return !Boolean.FALSE.equals(transactions);
    }

    /** Finds that out, once. Such a pooler closes the connection on which it is tried, so then this fails. */
    Future<?> tryTransaction(Session session) {
        if (!session.pooled || transactions != null) {
            return Future.succeededFuture();
        }
        var answer = new StringBuilder();
        session.wire.transcript = answer;
        return session.control("BEGIN", Budget.NONE)
                .compose(begun -> session.control("ROLLBACK", Budget.NONE))
                .andThen(tried -> {
                    session.wire.transcript = null;
                    if (tried.succeeded() || SqlStates.isStatementPooling(answer.toString())) {
                        transactions = tried.succeeded();
                    }
                });
    }

    boolean hasStandby() {
        return standby;
    }

    /** Whether commits are piling up behind a standby that does not answer. */
    boolean isStalled() {
        return stalled;
    }

    /** False only if the server has said so within the last three seconds. It never fails. */
    synchronized Future<Boolean> mayHaveStandby() {
        if (standby || System.nanoTime() - askedNanos < FRESH_NANOS) {
            return Future.succeededFuture(standby);
        }
        if (asking.isComplete()) {
            asking = askAnew.get();
        }
        return asking.transform(asked -> Future.succeededFuture(standby || asked.failed()));
    }
}
