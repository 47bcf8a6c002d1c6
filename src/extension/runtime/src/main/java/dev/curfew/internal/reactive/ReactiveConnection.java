package dev.curfew.postgres;

import dev.curfew.postgres.Request.Cancel;
import io.netty.channel.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.impl.ContextInternal;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.impl.PgConnectionFactory;
import io.vertx.pgclient.impl.PgConnectionImpl;
import io.vertx.sqlclient.ClosedConnectionException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlClient;
import io.vertx.sqlclient.impl.command.CommandBase;
import io.vertx.sqlclient.impl.command.ExtendedQueryCommand;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection, and the one command that is running on it. All of its state belongs to its event loop.
 *
 * <p>A cancel names a backend and not a statement. So nothing new is sent until the statement has ended and the
 * server has confirmed every cancel; if it does not, the connection is closed.
 */
final class Session {
    /** A cancel costs the server a fork, so a statement that has only just begun gets this long to end by itself. */
    private static final long CANCEL_GRACE_MS = 10;

    private static final long YOUNG_NANOS = 20_000_000;

    /** Postgres drops a cancel that comes before it has read the statement. The wait doubles each time. */
    private static final long CANCEL_AGAIN_MS = 40;

    /** A server that is silent for this long past its own timeout is behind a dead network. */
    private static final long SILENCE_MS = 1000;

    /** What is on the wire, and when the server should have ended it. */
    private static final class Command {
        final long sentNanos = System.nanoTime();
        final long allowedMs;
        final Cancel stop;
        boolean watched;
        boolean interrupted;
        boolean outlivedCancels;
        int timesFoundSilent;

        Command(long allowedMs, boolean watched, Cancel stop) {
            this.allowedMs = allowedMs;
            this.watched = watched;
            this.stop = stop;
        }

        long millisLeft() {
            return allowedMs - (System.nanoTime() - sentNanos) / 1_000_000;
        }
    }

    final PgConnection connection;
    final PgConnectOptions options;
    final Wire wire;
    final Timeouts timeouts;
    final Server server;

    /** Behind a pooler, each transaction may get another backend. */
    final boolean pooled;

    /** While set, a statement is prepared with the types of its arguments, which Postgres could not tell by itself. */
    boolean sendsTypes;

    private final ContextInternal context;

    private final Canceller canceller;
    private final Consumer<Session> onClose;
    private @Nullable Command command;
    private Future<Void> quiet = Future.succeededFuture();
    private volatile boolean closed;

    /** The greeting is the backend's process id and its two timeouts. A pooler greets with an id of its own making. */
    Session(
            PgConnection connection,
            Row greeting,
            PgConnectOptions options,
            Server server,
            Canceller canceller,
            Consumer<Session> onClose) {
        this.context = ContextInternal.current();
        this.connection = connection;
        this.wire = new Wire(connection);
        this.pooled = greeting.getInteger(0) != connection.processId();
        this.timeouts = new Timeouts(greeting.getString(1), greeting.getString(2));
        this.options = options;
        this.server = server;
        this.canceller = canceller;
        this.onClose = onClose;
        connection
                .noticeHandler(notice -> {})
                .exceptionHandler(failure -> close())
                .closeHandler(gone -> close());
    }

    /** Runs on this session's event loop: at once if this thread is that loop. */
    void execute(Runnable action) {
        context.emit(action, Runnable::run);
    }

    EventLoop loop() {
        return context.nettyEventLoop();
    }

    boolean sharesLoopWith(Context other) {
        return loop().equals(((ContextInternal) other).nettyEventLoop());
    }

    /** Hands one of the stock client's commands to the socket. */
    <R> Future<R> schedule(CommandBase<R> stock) {
        if (sendsTypes && stock instanceof ExtendedQueryCommand<?> query && query.ps == null) {
            return wire.socket()
                    .schedule(context, new PrepareStatementCommand(query.sql(), null, false, query.parameterTypes()))
                    .compose(typed -> {
                        query.ps = typed;
                        return wire.socket().schedule(context, stock);
                    });
        }
        return wire.socket().schedule(context, stock);
    }

    /** What {@link Database} sends its statements through. */
    SqlClient client() {
        return !sendsTypes
                ? connection
                : new PgConnectionImpl((PgConnectionFactory) wire.factory(), context, wire.socket()) {
                    @Override
                    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> stock) {
                        return Session.this.schedule(stock);
                    }
                };
    }

    /** Sends SQL of our own, which is never cancelled. With {@link Budget#NONE}, no silence is too long. */
    Future<RowSet<Row>> control(String sql, long allowedMs) {
        return send(() -> connection.query(sql).execute(), allowedMs, true, Cancel.NEVER);
    }

    /** Pipelines a change of timeouts ahead of the next command, so that it costs no round trip. */
    void setAhead(@Nullable String timeoutsSql) {
        if (timeoutsSql != null) {
            connection.query(timeoutsSql).execute().onFailure(failure -> timeouts.forget());
        }
    }

    /**
     * Sends one command, once the last has ended.
     *
     * @param watched whether to look out for silence even before it is interrupted
     */
    <R> Future<R> send(Supplier<Future<R>> how, long allowedMs, boolean watched, Cancel stop) {
        if (!quiet.isComplete()) {
            return quiet.compose(now -> send(how, allowedMs, watched, stop));
        }
        if (closed) {
            return Future.failedFuture(ClosedConnectionException.INSTANCE);
        }
        command = new Command(allowedMs, watched, stop);
        return how.get().andThen(result -> {
            command = null;
            timeouts.inTransaction(wire.inTransaction());
            if (wire.transactionFailed()) {
                timeouts.forget();
            }
            if (result.failed() && SqlFailures.endsSession(result.cause())) {
                close();
            }
        });
    }

    /** Complete once no cancel is on its way. It never fails. */
    Future<Void> quiet() {
        return quiet;
    }

    /** Stops the running statement, if there is one. */
    void interrupt() {
        Command running = command;
        if (running != null && !running.interrupted) {
            running.interrupted = true;
            running.watched = true;
            Cancel stop = running.stop;
            if (stop != Cancel.NEVER) {
                boolean young = System.nanoTime() - running.sentNanos < YOUNG_NANOS;
                context.setTimer(young ? CANCEL_GRACE_MS : 1, timer -> {
                    if (running.equals(command)) {
                        (stop == Cancel.ALWAYS ? Future.succeededFuture(false) : server.mayHaveStandby())
                                .onSuccess(standby -> {
                                    if (!standby) {
                                        execute(() -> cancel(running, CANCEL_AGAIN_MS));
                                    }
                                });
                    }
                });
            }
        }
    }

    private void cancel(Command target, long againMs) {
        if (!target.equals(command) || closed) {
            return;
        }
        if (Math.abs(target.millisLeft()) < CANCEL_AGAIN_MS) { // about to time out by itself
            context.setTimer(CANCEL_AGAIN_MS, timer -> cancel(target, againMs));
            return;
        }
        if (againMs > 16 * CANCEL_AGAIN_MS && !target.outlivedCancels) {
            target.outlivedCancels = true;
            canceller.unconfirmed.run();
        }
        quiet = canceller.cancel(connection, wire.server(), options).transform(confirmed -> {
            if (confirmed.failed()) {
                canceller.unconfirmed.run();
                close();
            }
            context.setTimer(againMs, timer -> cancel(target, 2 * againMs));
            return Future.succeededFuture();
        });
    }

    /** Closes a silent connection. It looks twice, so that an answer that came during a pause of ours is read first. */
    void closeIfSilent() {
        if (command != null
                && command.watched
                && command.millisLeft() < -SILENCE_MS
                && ++command.timesFoundSilent > 1) {
            close();
        }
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
