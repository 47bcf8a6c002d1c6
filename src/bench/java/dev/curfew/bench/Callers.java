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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The HTTP connections to one service. Everything happens on one event loop, so drivers need no locks. */
final class Callers implements AutoCloseable {
    static final Vertx VERTX = Vertx.vertx();
    private static final Context LOOP = VERTX.getOrCreateContext();
    private static final Pattern REASON = Pattern.compile("\"reason\":\"([^\"]*)\"");
    private static final int HTTP2_CONNECTIONS = 4;

    /** The status is 0 if the caller hung up or the connection failed. */
    record Answer(int status, String body, boolean replayed) {
        boolean isRightFor(Workload workload) {
            return status == workload.status() && replayed == workload.replayed() && body.contains(workload.text());
        }

        /** Why a 503 refused the request, or nothing. */
        String reason() {
            var member = REASON.matcher(status == 503 ? body : "");
            return member.find() ? member.group(1) : "";
        }
    }

    /** Over HTTP/2 each has one connection, and they take turns. Only the service limits their streams. */
    private final List<HttpClient> clients;

    private final Server server;
    private final List<String> tokens;
    private final @Nullable Http1Pool pool;
    private int turn;

    Callers(Server server, List<String> tokens, HttpVersion protocol) {
        this.server = server;
        this.tokens = tokens;
        var options = new HttpClientOptions()
                .setProtocolVersion(protocol)
                .setHttp2ClearTextUpgrade(false)
                .setConnectTimeout(5_000);
        this.clients = Stream.generate(() -> VERTX.createHttpClient(options))
                .limit(protocol == HttpVersion.HTTP_2 ? HTTP2_CONNECTIONS : 1)
                .toList();
        this.pool = protocol == HttpVersion.HTTP_2 ? null : new Http1Pool(clients.get(0), server.port());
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
                pool != null ? pool.request() : nextClient().request(HttpMethod.GET, server.port(), "127.0.0.1", "/");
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

    private HttpClient nextClient() {
        turn = (turn + 1) % clients.size();
        return clients.get(turn);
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
        clients.forEach(client -> Callers.<Void>drive(done -> client.close().onComplete(done)));
    }
}
