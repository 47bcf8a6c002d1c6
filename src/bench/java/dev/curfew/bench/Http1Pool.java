package dev.curfew.bench;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.impl.HttpClientConnection;
import io.vertx.core.http.impl.HttpClientInternal;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.SocketAddress;
import java.util.ArrayDeque;

/**
 * Opens a connection whenever none is free. Vert.x's pool looks at all of its connections for each request, so with
 * thousands the driver would fall behind before the service does.
 */
final class Http1Pool {
    /** Beyond this, the kernel takes long to find a free port. */
    private static final int MOST = 8_000;

    private final HttpClientInternal client;
    private final SocketAddress server;
    private final ArrayDeque<HttpClientConnection> free = new ArrayDeque<>();
    private int open;

    Http1Pool(HttpClient client, int port) {
        this.client = (HttpClientInternal) client;
        this.server = SocketAddress.inetSocketAddress(port, "127.0.0.1");
    }

    Future<HttpClientRequest> request() {
        return take().compose(connection -> connection.createRequest(ContextInternal.current()));
    }

    /** For a request whose whole answer has come. */
    void giveBack(HttpClientRequest request) {
        free.push((HttpClientConnection) request.connection());
    }

    private Future<HttpClientConnection> take() {
        while (!free.isEmpty()) {
            HttpClientConnection connection = free.pop();
            if (connection.isValid()) {
                return Future.succeededFuture(connection);
            }
        }
        if (open == MOST) {
            return Future.failedFuture("too many connections");
        }
        open++;
        return client.connect(server)
                .onComplete(connection -> connection.closeHandler(closed -> open--), failure -> open--);
    }
}
