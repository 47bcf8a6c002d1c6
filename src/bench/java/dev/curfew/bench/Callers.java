package dev.curfew.bench;

import dev.curfew.testing.TestDatabase;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HTTP connections to one service. Everything happens on one event loop, so drivers need no locks. */
final class Callers implements AutoCloseable {
    static final Vertx VERTX = Vertx.vertx();
    private static final Context LOOP = VERTX.getOrCreateContext();

    /** The status is 0 if the caller hung up or the connection failed. */
    record Answer(int status, String body, boolean replayed) {
        boolean isRightFor(Workload workload) {
            return status == workload.status() && replayed == workload.replayed() && body.contains(workload.text());
        }
    }

    private final HttpClient client;
    private final Server server;
    private final List<String> tokens;
    private final @Nullable Http1Pool pool;

    Callers(Server server, List<String> tokens, HttpVersion protocol) {
        this.server = server;
        this.tokens = tokens;
        this.client = VERTX.createHttpClient(new HttpClientOptions()
                .setProtocolVersion(protocol)
                .setHttp2ClearTextUpgrade(false)
                .setHttp2MaxPoolSize(4)
                .setHttp2MultiplexingLimit(ClosedLoop.IN_FLIGHT / 4)
                .setConnectTimeout(5_000));
        this.pool = protocol == HttpVersion.HTTP_2 ? null : new Http1Pool(client, server.port());
    }

    /** Starts a driver on the event loop, and waits until it completes the promise. */
    static <T> T drive(Consumer<Promise<T>> driver) {
        Promise<T> done = Promise.promise();
        LOOP.runOnContext(ignored -> driver.accept(done));
        return done.future().toCompletionStage().toCompletableFuture().join();
    }

    /**
     * Until the result is closed, the driver reads its sockets once a millisecond and does not wait on them. On loopback,
     * the sender of an answer pays for waking its reader.
     */
    static TestDatabase.Hold pollingOnly() {
        long timer = drive(done -> done.complete(VERTX.setPeriodic(1, id -> LockSupport.parkNanos(1_000_000))));
        return () -> VERTX.cancelTimer(timer);
    }

    Answer call(Request request) {
        return drive(done -> send(request, 5_000).onComplete(done));
    }

    /** Sends each of the workload's requests once. */
    void prime(Workload workload) {
        for (int n = 0; n < workload.span(); n++) {
            call(workload.requests().apply(n));
        }
    }

    /** Ends the benchmark if any of the workload's first requests gets a wrong answer. */
    void check(Workload workload) {
        for (int n = 0; n < 20; n++) {
            Answer answer = call(workload.requests().apply(n));
            if (!answer.isRightFor(workload)) {
                throw new IllegalStateException(server.name() + " answered " + workload.name() + " with " + answer);
            }
        }
    }

    /** Hangs up if the whole answer has not come in time. The future never fails. */
    Future<Answer> send(Request request, long timeoutMillis) {
        Promise<Answer> answer = Promise.promise();
        Future<HttpClientRequest> opened =
                pool != null ? pool.request() : client.request(HttpMethod.GET, server.port(), "127.0.0.1", "/");
        long timer = VERTX.setTimer(Math.max(1, timeoutMillis), id -> {
            answer.tryComplete(new Answer(0, "hung up", false));
            opened.onSuccess(HttpClientRequest::reset);
        });
        opened.compose(http -> exchange(http, request)).onComplete(result -> {
            if (VERTX.cancelTimer(timer) && result.succeeded() && pool != null) {
                pool.giveBack(opened.result());
            }
            answer.tryComplete(result.succeeded() ? result.result() : new Answer(0, "" + result.cause(), false));
        });
        return answer.future();
    }

    private Future<Answer> exchange(HttpClientRequest http, Request request) {
        String fresh = fresh();
        http.setMethod(HttpMethod.valueOf(request.method())).setURI(withNew(request.path(), fresh()));
        http.putHeader("Authorization", "Bearer " + tokens.get(request.caller()));
        request.headers().forEach((name, value) -> http.putHeader(name, withNew(value, fresh)));
        return (request.body().isEmpty() ? http.send() : http.send(withNew(request.body(), fresh)))
                .compose(response -> response.body()
                        .map(body -> new Answer(
                                response.statusCode(),
                                body.toString(),
                                response.getHeader("Idempotent-Replayed") != null)));
    }

    private static String fresh() {
        var random = ThreadLocalRandom.current();
        return HexFormat.of().toHexDigits(random.nextLong()) + HexFormat.of().toHexDigits(random.nextLong());
    }

    private static String withNew(String text, String fresh) {
        return text.replace(Request.NEW, fresh);
    }

    @Override
    public void close() {
        Callers.<Void>drive(done -> client.close().onComplete(done));
    }
}
