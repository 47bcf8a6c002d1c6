package dev.curfew.shop.operations;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.curfew.testing.Unchecked;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** An HTTP server on loopback with one handler. */
final class Endpoint implements AutoCloseable {
    private final HttpServer server =
            Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

    Endpoint(HttpHandler handler) {
        server.createContext("/", exchange -> {
            try (exchange) {
                handler.handle(exchange);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
