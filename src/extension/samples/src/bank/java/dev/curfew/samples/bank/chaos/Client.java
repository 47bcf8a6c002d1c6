package dev.curfew.samples.bank.chaos;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sends calls. Those over HTTP/2 share one connection, so a reset has bystanders. */
final class Client implements AutoCloseable {
    private static final long CANCEL = 8;

    private final Vertx vertx = Vertx.vertx();
    private final Context context = vertx.getOrCreateContext();
    private final int port;
    private final HttpClient http1 = vertx.createHttpClient(new HttpClientOptions().setMaxPoolSize(Bank.POOL_SIZE));
    private final HttpClient http2 = vertx.createHttpClient(
            new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));

    Client(int port) {
        this.port = port;
    }

    /** Always completes normally. A patient caller ignores {@code patienceMs}. */
    CompletableFuture<Result> send(Call call, long patienceMs) {
        var exchange = new Exchange(call, patienceMs);
        context.runOnContext(ignored -> exchange.begin());
        return exchange.result;
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    private final class Exchange {
        private final CompletableFuture<Result> result = new CompletableFuture<>();
        private final long began = System.nanoTime();
        private final Call call;
        private final long patienceMs;

        Exchange(Call call, long patienceMs) {
            this.call = call;
            this.patienceMs = patienceMs;
        }

        void begin() {
            // A connection that may be closed is never shared with a later call.
            boolean ownConnection = !call.http2() && call.temper() == Call.Temper.HANGS_UP;
            HttpClient client = ownConnection ? vertx.createHttpClient() : call.http2() ? http2 : http1;
            long watchdog = vertx.setTimer(
                    Bank.LIMIT.plusSeconds(10).toMillis(), id -> end(Result.NO_ANSWER, "not even at the limit"));
            result.thenRun(() -> {
                vertx.cancelTimer(watchdog);
                if (ownConnection) {
                    client.close();
                }
            });
            client.request(options())
                    .compose(this::exchange)
                    .onFailure(failure -> end(Result.NO_ANSWER, failure.toString()));
        }

        private RequestOptions options() {
            var options = new RequestOptions()
                    .setHost("127.0.0.1")
                    .setPort(port)
                    .setURI(call.path())
                    .putHeader("X-Request-Id", call.reference());
            if (call.writes()) {
                options.setMethod(HttpMethod.POST).putHeader("Content-Type", "application/json");
            }
            if (call.temper() == Call.Temper.SETS_A_BUDGET) {
                options.putHeader("X-Request-Timeout-Ms", String.valueOf(patienceMs + Bank.MARGIN_MS));
            }
            return options;
        }

        private Future<?> exchange(HttpClientRequest request) {
            request.exceptionHandler(failure -> end(Result.NO_ANSWER, failure.toString()));
            if (call.temper() == Call.Temper.HANGS_UP) {
                vertx.setTimer(Math.max(1, patienceMs), id -> {
                    if (end(Result.HUNG_UP, "") && call.http2()) {
                        request.reset(CANCEL);
                    }
                });
            }
            return (call.writes() ? request.send(call.body()) : request.send())
                    .compose(
                            response -> response.body().onSuccess(body -> end(response.statusCode(), body.toString())));
        }

        private boolean end(int status, String body) {
            return result.complete(
                    new Result(call, patienceMs, status, body, Duration.ofNanos(System.nanoTime() - began)));
        }
    }
}
