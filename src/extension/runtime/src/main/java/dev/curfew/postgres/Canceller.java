package dev.curfew.postgres;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.impl.SqlConnectionInternal;

/**
 * Sends Postgres a cancel request, and succeeds only when the server closes that socket, which it does after
 * signalling the backend. The client's own {@code cancelRequest} does not wait for that.
 */
final class Canceller {
    private static final int CONFIRM_MS = 2000;
    private static final int TLS_REQUEST = 80877103;
    private static final int CANCEL_REQUEST = 80877102;

    private final NetClient client;
    private final Counter sent;
    private final Counter unconfirmed;

    Canceller(Vertx vertx, PgConnectOptions options, MeterRegistry metrics) {
        client = vertx.createNetClient(
                new NetClientOptions(options).setReconnectAttempts(0).setConnectTimeout(CONFIRM_MS));
        sent = metrics.counter("curfew.db.cancels.sent");
        unconfirmed = metrics.counter("curfew.db.cancels.unconfirmed");
    }

    Future<Void> cancel(PgConnection target, ContextInternal context) {
        sent.increment();
        Promise<Void> confirmed = context.promise();
        long timer = context.setTimer(CONFIRM_MS, id -> confirmed.tryFail("The cancel was not confirmed."));
        Buffer request =
                message(16, CANCEL_REQUEST).appendInt(target.processId()).appendInt(target.secretKey());
        // The address that this connection reached, since the name may by now stand for another server.
        client.connect(((SqlConnectionInternal) target).unwrap().server())
                .compose(socket -> {
                    socket.exceptionHandler(confirmed::tryFail);
                    confirmed.future().onFailure(failure -> socket.close());
                    return (target.isSSL() ? secure(socket) : Future.<Void>succeededFuture()).compose(ready -> {
                        socket.closeHandler(confirmed::tryComplete);
                        return socket.write(request);
                    });
                })
                .onFailure(confirmed::tryFail);
        return confirmed
                .future()
                .onFailure(failure -> unconfirmed.increment())
                .andThen(done -> context.owner().cancelTimer(timer));
    }

    private static Future<Void> secure(NetSocket socket) {
        Promise<Buffer> reply = Promise.promise();
        socket.handler(reply::tryComplete).write(message(8, TLS_REQUEST));
        return reply.future()
                .compose(answer -> answer.getByte(0) == 'S' ? socket.upgradeToSsl() : Future.failedFuture("No TLS."));
    }

    private static Buffer message(int length, int code) {
        return Buffer.buffer(length).appendInt(length).appendInt(code);
    }
}
