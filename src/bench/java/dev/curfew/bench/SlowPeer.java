package dev.curfew.bench;

import io.vertx.core.http.HttpServer;

/** The end of every chain. It has no limit, and answers any request after as many milliseconds as its {@code ms} says. */
final class SlowPeer implements AutoCloseable {
    private final HttpServer server = Callers.drive(done -> Callers.VERTX
            .createHttpServer()
            .requestHandler(request -> Callers.VERTX.setTimer(
                    Math.max(1, Long.parseLong(request.getParam("ms"))),
                    timer -> request.response().end("done")))
            .listen(0, "127.0.0.1")
            .onComplete(done));

    int port() {
        return server.actualPort();
    }

    @Override
    public void close() {
        Callers.<Void>drive(done -> server.close().onComplete(done));
    }
}
