package dev.curfew.testing;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;

/** A faulty HTTP/1.1 peer in front of a loopback port. A rule decides the fate of each request. */
public final class HttpProxy implements AutoCloseable {
    private final Vertx vertx =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    private final HttpClient client = vertx.httpClientBuilder()
            .with(new PoolOptions().setHttp1MaxSize(1024))
            .withConnectHandler(connection -> connection.exceptionHandler(reset -> {}))
            .build();
    private final Queue<Exchange> seen = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private final IntSupplier target;
    private volatile Consumer<Exchange> rule = Exchange::pass;

    public HttpProxy(int target) {
        this(() -> target);
    }

    /** Asks for the port anew for each request, as a load balancer does. */
    public HttpProxy(IntSupplier target) {
        this.target = target;
        server = future(vertx.createHttpServer()
                        .exceptionHandler(hungUp -> {})
                        .connectionHandler(connection -> connection.exceptionHandler(hungUp -> {}))
                        .requestHandler(request -> request.body().onSuccess(body -> {
                            var exchange = new Exchange(request, body);
                            seen.add(exchange);
                            rule.accept(exchange);
                        }))
                        .listen(0, "127.0.0.1"))
                .join();
    }

    public int port() {
        return server.actualPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port();
    }

    /** Sets the rule, which must not block, and forgets what was seen. A request that it does nothing with is held. */
    public void rule(Consumer<Exchange> next) {
        seen.clear();
        rule = next;
    }

    /** Gives the next requests these fates in turn, and passes the rest. */
    @SafeVarargs
    public final void script(Consumer<Exchange>... fates) {
        var left = new ConcurrentLinkedQueue<Consumer<Exchange>>();
        for (var fate : fates) {
            left.add(fate);
        }
        rule(exchange -> (left.isEmpty() ? (Consumer<Exchange>) Exchange::pass : left.remove()).accept(exchange));
    }

    /** The requests since the rule was set. */
    public List<Exchange> seen() {
        return List.copyOf(seen);
    }

    @Override
    public void close() {
        future(vertx.close()).join();
    }

    private static <T> CompletableFuture<T> future(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }

    /** One request, read in full. Its methods may be called from any thread. */
    public final class Exchange {
        private final Context context = vertx.getOrCreateContext();
        private final HttpServerRequest request;
        private final Buffer body;

        private Exchange(HttpServerRequest request, Buffer body) {
            this.request = request;
            this.body = body;
        }

        public String method() {
            return request.method().name();
        }

        public String path() {
            return request.uri();
        }

        public String header(String name) {
            return request.getHeader(name);
        }

        public String body() {
            return body.toString();
        }

        /** Whether the caller has closed its connection. */
        public boolean hungUp() {
            return request.response().closed();
        }

        /** Behaves: the answer goes back, and a hang-up goes on. */
        public void pass() {
            relay(connect().compose(out -> {
                request.response().closeHandler(closed -> out.reset());
                return hungUp() && out.reset() ? Future.failedFuture("hung up") : send(out);
            }));
        }

        /** Delivers a copy, whatever has become of the caller, and tells the caller nothing. */
        public CompletableFuture<Answer> deliver() {
            return future(connect().compose(this::send));
        }

        /** Delivers a copy late, as a network that has held it does. */
        public void deliverAfter(long millis) {
            after(millis, late -> connect().compose(this::send));
        }

        /** Delivers two copies at once, and returns the second one's answer. */
        public void duplicate() {
            connect().compose(this::send);
            relay(connect().compose(this::send));
        }

        /** Delivers the request, waits for its answer and then closes the caller's connection. */
        public void loseAnswer() {
            connect().compose(this::send).onComplete(lost -> drop());
        }

        /** Closes the caller's connection. */
        public void drop() {
            request.connection().close();
        }

        /** Answers in the server's place. Headers are names and values in turn. */
        public void answer(int status, String json, String... headers) {
            var fields = MultiMap.caseInsensitiveMultiMap()
                    .add("Content-Type", status < 400 ? "application/json" : "application/problem+json");
            for (int i = 0; i < headers.length; i += 2) {
                fields.set(headers[i], headers[i + 1]);
            }
            respond(status, fields, json);
        }

        public void after(long millis, Consumer<Exchange> fate) {
            vertx.setTimer(millis, timer -> fate.accept(this));
        }

        private Future<HttpClientRequest> connect() {
            return client.request(request.method(), target.getAsInt(), "127.0.0.1", request.uri());
        }

        private Future<Answer> send(HttpClientRequest out) {
            out.exceptionHandler(reset -> {}).headers().setAll(request.headers());
            return out.send(body)
                    .compose(response -> response.body().map(bytes -> {
                        MultiMap in = response.headers();
                        var fields = in.names().stream().collect(Collectors.toMap(name -> name, in::getAll));
                        return new Answer(
                                response.statusCode(), HttpHeaders.of(fields, (n, v) -> true), bytes.toString());
                    }));
        }

        private void relay(Future<Answer> upstream) {
            upstream.onFailure(unreachable -> drop()).onSuccess(answer -> {
                var fields = MultiMap.caseInsensitiveMultiMap();
                answer.headers().map().forEach(fields::add);
                respond(answer.status(), fields, answer.body());
            });
        }

        private void respond(int status, MultiMap fields, String text) {
            context.runOnContext(now -> {
                if (!hungUp()) {
                    request.response()
                            .closeHandler(null)
                            .setStatusCode(status)
                            .headers()
                            .setAll(fields);
                    request.response().end(text);
                }
            });
        }
    }
}
