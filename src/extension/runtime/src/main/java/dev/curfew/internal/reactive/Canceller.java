package dev.curfew.internal.reactive;

import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.telemetry.Meters;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sends Postgres a cancel request, and succeeds only when the server closes that socket, which it does after
 * signalling the backend. The client's own {@code cancelRequest} does not wait for that.
 */
final class Canceller {

    private static final int TLS_REQUEST = 80877103;
    private static final int CANCEL_REQUEST = 80877102;

    private final Vertx vertx;
    private final Runnable sent;
    final Runnable unconfirmed;
    private final Map<String, NetClient> clients = new ConcurrentHashMap<>();

    Canceller(Vertx vertx, Meters meters, String... tags) {
        this.vertx = vertx;
        sent = meters.counter("curfew.db.cancels.sent", tags);
        unconfirmed = meters.counter("curfew.db.cancels.unconfirmed", tags);
    }

    /** Call it on the connection's context. */
    Future<Void> cancel(PgConnection target, SocketAddress server, PgConnectOptions options) {
        sent.run();
        Promise<Void> confirmed = Promise.promise();
        long timer =
                vertx.setTimer(CancelSchedule.CONFIRM_MS, id -> confirmed.tryFail("The cancel was not confirmed."));
        Buffer request =
                message(16, CANCEL_REQUEST).appendInt(target.processId()).appendInt(target.secretKey());
        clients.computeIfAbsent(options.getHost(), host -> newClient(options))
                .connect(options.isUsingDomainSocket() ? options.getSocketAddress() : server)
                .compose(socket -> {
                    socket.exceptionHandler(confirmed::tryFail);
                    confirmed.future().onFailure(failure -> socket.close());
                    return (target.isSSL() ? secure(socket) : Future.<Void>succeededFuture()).compose(ready -> {
                        socket.closeHandler(confirmed::tryComplete);
                        return socket.write(request);
                    });
                })
                .onFailure(confirmed::tryFail);
        return confirmed.future().andThen(done -> vertx.cancelTimer(timer));
    }

    private NetClient newClient(PgConnectOptions options) {
        return vertx.createNetClient(new NetClientOptions(options)
                .setHostnameVerificationAlgorithm(
                        Objects.requireNonNullElse(options.getHostnameVerificationAlgorithm(), ""))
                .setReconnectAttempts(0)
                .setConnectTimeout(CancelSchedule.CONFIRM_MS));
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
