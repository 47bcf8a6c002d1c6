package dev.curfew.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.handler.flush.FlushConsolidationHandler;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection, and what is running on it. All of its state belongs to its event loop.
 *
 * <p>A cancel names a backend and not a statement. So nothing new is sent until the statement has ended and the
 * server has confirmed every cancel; if it does not, the connection is closed.
 */
final class Session {
    private static final String SET_LOCAL_TIMEOUTS =
            "SET LOCAL statement_timeout = %1$s; SET LOCAL idle_in_transaction_session_timeout = %1$s";
    /** A cancel costs the server a fork, so a statement first gets this long to end by itself. */
    private static final long CANCEL_GRACE_MS = 10;
    /** Postgres drops a cancel that comes before it has read the statement. */
    private static final long CANCEL_AGAIN_MS = 40;
    /** A server that is silent for this long past its own timeout is behind a dead network. */
    private static final long SILENCE_MS = 1000;

    private static final long PING_EVERY_NANOS = 1_000_000_000;

    private final ContextInternal context;
    private final PgConnection connection;
    private final StatementTimeout timeouts;
    private final Canceller canceller;
    private final Consumer<Session> onClose;

    private volatile long timeoutMs = StatementTimeout.UNKNOWN;
    private long localTimeoutMs;
    private boolean inTransaction;
    private @Nullable Command command;
    private boolean cancelling;
    private @Nullable Runnable onceQuiet;
    private long pingedNanos;
    private volatile boolean closed;

    /** What is on the wire, and when the server should have ended it. */
    private static final class Command {
        final long dueNanos;
        boolean cancellable;
        int timesFoundSilent;

        Command(long timeoutMs, boolean cancellable) {
            this.dueNanos = System.nanoTime() + MILLISECONDS.toNanos(timeoutMs);
            this.cancellable = cancellable;
        }

        long millisLeft() {
            return (dueNanos - System.nanoTime()) / 1_000_000;
        }
    }

    Session(
            ContextInternal context,
            PgConnection connection,
            StatementTimeout timeouts,
            Canceller canceller,
            Consumer<Session> onClose) {
        this.context = context;
        this.connection = connection;
        this.timeouts = timeouts;
        this.canceller = canceller;
        this.onClose = onClose;
        // Commands that are sent together then share one system call.
        ((SocketConnectionBase) ((SqlConnectionInternal) connection).unwrap())
                .socket()
                .channelHandlerContext()
                .pipeline()
                .addFirst(new FlushConsolidationHandler(256, true));
        connection
                .noticeHandler(notice -> {})
                .exceptionHandler(failure -> close())
                .closeHandler(gone -> close());
    }

    /** Runs on this session's event loop: at once if this thread is that loop. */
    void execute(Runnable action) {
        context.emit(action, Runnable::run);
    }

    boolean sharesLoopWith(ContextInternal other) {
        return context.nettyEventLoop().equals(other.nettyEventLoop());
    }

    boolean hasTimeoutFor(long leftMs) {
        return timeouts.covers(timeoutMs, leftMs);
    }

    /** A change of timeout is pipelined ahead of the statement, so this is one round trip either way. */
    Future<RowSet<Row>> run(String sql, Tuple arguments, long leftMs) {
        if (inTransaction && !timeouts.covers(localTimeoutMs, leftMs)) {
            localTimeoutMs = timeouts.choose(leftMs);
            connection.query(SET_LOCAL_TIMEOUTS.formatted(localTimeoutMs)).execute();
        } else if (!inTransaction && !hasTimeoutFor(leftMs)) {
            timeoutMs = timeouts.choose(leftMs);
            connection
                    .query("SET statement_timeout = " + timeoutMs)
                    .execute()
                    .onFailure(failure -> timeoutMs = StatementTimeout.UNKNOWN);
        }
        var next = new Command(inTransaction ? localTimeoutMs : timeoutMs, true);
        return watch(next, connection.preparedQuery(sql).execute(arguments));
    }

    Future<RowSet<Row>> begin(long leftMs) {
        inTransaction = true;
        localTimeoutMs = timeouts.choose(leftMs);
        return control("BEGIN; " + SET_LOCAL_TIMEOUTS.formatted(localTimeoutMs), 0);
    }

    /** No timeout bounds a commit, and it is never cancelled. */
    Future<RowSet<Row>> commit() {
        inTransaction = false;
        return control("COMMIT", timeouts.maxMs());
    }

    Future<RowSet<Row>> rollBack() {
        if (!inTransaction) {
            return Future.succeededFuture();
        }
        inTransaction = false;
        Promise<Void> quiet = Promise.promise();
        whenQuiet(quiet::complete);
        return quiet.future().compose(now -> control("ROLLBACK", 0)).onFailure(failure -> close());
    }

    /** Fails, and closes the connection, unless the server answers and accepts writes. */
    Future<Void> ping() {
        pingedNanos = System.nanoTime();
        return control("SHOW transaction_read_only", 0)
                .compose(rows -> rows.iterator().next().getString(0).equals("off")
                        ? Future.<Void>succeededFuture()
                        : Future.<Void>failedFuture("the server is read-only"))
                .onFailure(failure -> {
                    if (!SqlFailures.isTimeout(failure)) {
                        close();
                    }
                });
    }

    private Future<RowSet<Row>> control(String sql, long allowedMs) {
        return watch(new Command(allowedMs, false), connection.query(sql).execute());
    }

    private Future<RowSet<Row>> watch(Command sent, Future<RowSet<Row>> answer) {
        command = sent;
        return answer.transform(result -> {
            command = null;
            Throwable failure = result.cause();
            // The client reports a badly typed argument as a NoStackTraceThrowable; the connection is fine.
            boolean sqlsOwn = failure instanceof PgException || failure instanceof NoStackTraceThrowable;
            if (failure != null && (closed || !sqlsOwn || SqlFailures.endsSession(failure))) {
                close();
                return Future.failedFuture(SqlFailures.UNAVAILABLE);
            }
            return answer;
        });
    }

    /** Stops the running statement, if there is one. */
    void interrupt() {
        Command running = command;
        if (running != null && running.cancellable) {
            running.cancellable = false;
            cancelAfter(CANCEL_GRACE_MS, running);
        }
    }

    private void cancelAfter(long waitMs, Command target) {
        context.setTimer(waitMs, timer -> {
            if (!target.equals(command) || closed) {
                return;
            }
            if (Math.abs(target.millisLeft()) < CANCEL_AGAIN_MS) { // about to time out by itself
                cancelAfter(CANCEL_AGAIN_MS, target);
                return;
            }
            cancelling = true;
            canceller.cancel(connection, context).onComplete(confirmed -> {
                cancelling = false;
                if (confirmed.failed()) {
                    close();
                }
                Runnable waiting = onceQuiet;
                onceQuiet = null;
                if (waiting == null) {
                    cancelAfter(CANCEL_AGAIN_MS, target);
                } else {
                    waiting.run();
                }
            });
        });
    }

    /** Runs the action once no cancel is on its way. The statement must have ended. */
    void whenQuiet(Runnable action) {
        if (cancelling) {
            onceQuiet = action;
        } else {
            action.run();
        }
    }

    /** Closes a silent connection. It looks twice, so that an answer that came during a pause of ours is read first. */
    void closeIfSilent() {
        if (command != null && command.millisLeft() < -SILENCE_MS && ++command.timesFoundSilent > 1) {
            close();
        }
    }

    /** Busy connections too: reads alone would never show that the server has been demoted. */
    boolean isDueForPing() {
        return !closed && System.nanoTime() - pingedNanos > PING_EVERY_NANOS;
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        if (!closed) {
            closed = true;
            onClose.accept(this);
        }
    }
}
