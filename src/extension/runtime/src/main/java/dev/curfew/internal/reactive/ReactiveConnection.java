package dev.curfew.internal.reactive;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.sql.SessionTimeouts;
import dev.curfew.internal.sql.StatementPolicy.Cancel;
import dev.curfew.postgres.Database;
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
final class ReactiveConnection {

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
    final PgSocket socket;
    final SessionTimeouts timeouts;
    final ServerMonitor server;

    /** Behind a pooler, each transaction may get another backend. */
    final boolean pooled;

    /** While set, a statement is prepared with the types of its arguments, which Postgres could not tell by itself. */
    boolean sendsTypes;

    private final ContextInternal context;

    private final Canceller canceller;
    private final Consumer<ReactiveConnection> onClose;
    private @Nullable Command command;
    private Future<Void> quiet = Future.succeededFuture();
    private Future<?> begun = Future.succeededFuture();
    private volatile boolean closed;

    /** The greeting is the backend's process id and its two timeouts. A pooler greets with an id of its own making. */
    ReactiveConnection(
            PgConnection connection,
            Row greeting,
            PgConnectOptions options,
            ServerMonitor server,
            Canceller canceller,
            Consumer<ReactiveConnection> onClose) {
        this.context = ContextInternal.current();
        this.connection = connection;
        this.socket = new PgSocket(connection);
        this.pooled = greeting.getInteger(0) != connection.processId();
        this.timeouts = new SessionTimeouts(greeting.getString(1), greeting.getString(2));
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
            return socket.stock()
                    .schedule(context, new PrepareStatementCommand(query.sql(), null, false, query.parameterTypes()))
                    .compose(typed -> {
                        query.ps = typed;
                        return socket.stock().schedule(context, stock);
                    });
        }
        return socket.stock().schedule(context, stock);
    }

    /** What {@link Database} sends its statements through. */
    SqlClient client() {
        return !sendsTypes
                ? connection
                : new PgConnectionImpl((PgConnectionFactory) socket.factory(), context, socket.stock()) {
                    @Override
                    public <R> Future<R> schedule(ContextInternal home, CommandBase<R> stock) {
                        return ReactiveConnection.this.schedule(stock);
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

    /** Pipelines a BEGIN in the same way. No cancel is sent before its answer, or the command could commit by itself. */
    void beginAhead(String sql) {
        begun = connection.query(sql).execute().onFailure(failure -> close());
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
        // The client fails a badly typed argument at once. Until the BEGIN's answer, nobody would know to roll back.
        Future<R> sent = begun.isComplete()
                ? how.get()
                : Future.succeededFuture().compose(now -> how.get()).eventually(() -> begun);
        return sent.andThen(result -> {
            command = null;
            timeouts.inTransaction(socket.inTransaction());
            if (socket.transactionFailed()) {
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

                long graceMs = CancelSchedule.graceMs(System.nanoTime() - running.sentNanos);
                begun.onSuccess(open -> context.setTimer(graceMs, timer -> {
                    if (running.equals(command)) {
                        (stop == Cancel.ALWAYS ? Future.succeededFuture(false) : server.mayHaveStandby())
                                .onSuccess(standby -> {
                                    if (!standby) {
                                        execute(() -> cancel(running, new CancelSchedule()));
                                    }
                                });
                    }
                }));
            }
        }
    }

    /** A statement that ignores its cancels holds no thread, and is left to its timeout. The meter tells of it. */
    private void cancel(Command target, CancelSchedule schedule) {
        if (!target.equals(command) || closed) {
            return;
        }
        if (Math.abs(target.millisLeft()) < CancelSchedule.FIRST_PAUSE_MS) { // about to time out by itself
            context.setTimer(CancelSchedule.FIRST_PAUSE_MS, timer -> cancel(target, schedule));
            return;
        }
        if (schedule.ignoredForMs() > SILENCE_MS && !target.outlivedCancels) {
            target.outlivedCancels = true;
            canceller.unconfirmed.run();
        }
        quiet = canceller.cancel(connection, socket.server(), options).transform(confirmed -> {
            if (confirmed.failed()) {
                canceller.unconfirmed.run();
                close();
            }
            context.setTimer(schedule.nextPauseMs(), timer -> cancel(target, schedule));
            schedule.confirmed();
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
