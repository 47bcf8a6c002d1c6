package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.it.Rig.PEER;
import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Wire;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class DownstreamTest extends RuntimeTest {
    @Inject
    Vertx vertx;

    private static void ok(Exchange request) {
        request.answer(200, "{}");
    }

    private static Http.Request call(String nameAndQuery) {
        return CALLER.request("POST", "/probe/call/" + nameAndQuery);
    }

    private static long budgetOf(int attempt) {
        return Long.parseLong(PEER.seen().get(attempt).header("X-Request-Timeout-Ms"));
    }

    private double breaker() {
        return metrics.get("curfew.downstream.breaker.state")
                .tag("downstream", "fragile")
                .gauge()
                .value();
    }

    @Test
    void anAttemptCarriesTheBudgetTheIdAndTheTraceButNotTheToken() {
        String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        PEER.rule(DownstreamTest::ok);
        call("peer")
                .timeoutMs(30_000)
                .header("X-Request-Id", "id-1")
                .header("traceparent", trace)
                .send()
                .expect(200);
        Exchange sent = PEER.seen().get(0);
        assertThat(budgetOf(0)).isBetween(15_000L, 29_900L);
        assertThat(List.of(sent.path(), sent.header("X-Request-Id"), sent.header("traceparent")))
                .containsExactly("/things/a%2Fb%20c", "id-1", trace);
        assertThat(sent.header("Authorization")).isNull();
    }

    @Test
    void aRetryCarriesLessBudgetAndTheSameKey() {
        PEER.script(request -> request.after(300, slow -> slow.answer(503, "{}")), DownstreamTest::ok);
        call("peer?method=POST&key=k").timeoutMs(30_000).send().expect(200);
        assertThat(budgetOf(1)).isLessThanOrEqualTo(budgetOf(0) - 300);
        assertThat(PEER.seen())
                .extracting(sent -> sent.header("Idempotency-Key"))
                .containsExactly("k", "k");
    }

    @ParameterizedTest
    @CsvSource({
        "peer?method=POST, 500, 1, 503",
        "peer?method=PATCH, 500, 1, 503",
        "peer?method=PUT, 500, 3, 503",
        "peer?method=GET, 429, 3, 503",
        "peer?method=GET, 401, 1, 502",
        "peer?method=GET, 409, 1, 502",
        "once?method=GET, 503, 1, 503"
    })
    void onlyWhatIsSafeAndWorthItIsRetried(String how, int peerStatus, int attempts, int status) {
        PEER.rule(request -> request.answer(peerStatus, "{}"));
        assertThat(call(how).send().expect(status).text("outcome")).isEqualTo("unknown");
        assertThat(PEER.seen()).hasSize(attempts);
    }

    @Test
    void retryAfterIsAFloorAndIsPassedUpIfItDoesNotFit() {
        PEER.script(request -> request.answer(429, "{}", "Retry-After", "1"), DownstreamTest::ok);
        call("peer").timeoutMs(30_000).send().expect(200);
        assertThat(budgetOf(1)).isLessThanOrEqualTo(budgetOf(0) - 999);
        PEER.rule(request -> request.answer(503, "{}", "Retry-After", "600"));
        assertThat(call("peer").send().expect(503, "downstream-unavailable").header("Retry-After"))
                .isEqualTo("600");
        assertThat(PEER.seen()).hasSize(1);
    }

    @Test
    void aTimeoutIs504OnlyIfTheBudgetShortenedTheAttempt() {
        PEER.rule(held -> {});
        call("hasty").send().expect(503, "downstream-unavailable");
        eventually().until(() -> PEER.seen().stream().allMatch(Exchange::hungUp));
        assertThat(call("peer?withinMs=300")
                        .send()
                        .expect(504, "deadline-exceeded")
                        .text("stage"))
                .isEqualTo("downstream");
        PEER.rule(DownstreamTest::ok);
        call("peer?method=POST").timeoutMs(150).send().expect(504);
        assertThat(PEER.seen()).isEmpty();
    }

    /** Each event loop has a pool of one, and the calls of one HTTP/2 connection share a loop. */
    @Test
    void aCallThatIsStillQueuedIsNeverSent() {
        HttpClient client = vertx.createHttpClient(
                new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));
        Function<String, HttpClientRequest> send = query ->
                await(client.request(HttpMethod.POST, CALLER.port(), "127.0.0.1", "/probe/call/narrow?" + query)
                        .compose(request -> request.exceptionHandler(reset -> {})
                                .putHeader("Authorization", "Bearer " + CALLER.token())
                                .end()
                                .map(request)));
        PEER.rule(held -> {});
        HttpClientRequest holder = send.apply("key=holder");
        eventually().until(() -> keysSeen().contains("holder"));
        double aborted = count("curfew.downstream.attempts", "downstream", "narrow");

        HttpClientRequest queued = send.apply("key=queued");
        assertThat(await(send.apply("key=expired&withinMs=500").response()).statusCode())
                .isEqualTo(504);
        queued.reset();
        eventually().until(() -> count("curfew.downstream.attempts", "downstream", "narrow") == aborted + 2);

        List<Exchange> waiting = PEER.seen();
        PEER.rule(DownstreamTest::ok);
        waiting.forEach(DownstreamTest::ok);
        assertThat(await(holder.response()).statusCode()).isEqualTo(200);
        assertThat(await(send.apply("key=next").response()).statusCode()).isEqualTo(200);
        assertThat(keysSeen()).containsExactly("next");
        client.close();
    }

    private static List<String> keysSeen() {
        return PEER.seen().stream()
                .map(sent -> sent.header("Idempotency-Key"))
                .filter(Objects::nonNull)
                .toList();
    }

    private static <T> T await(Future<T> result) {
        return result.toCompletionStage().toCompletableFuture().join();
    }

    @ParameterizedTest
    @CsvSource({"raw?method=PUT&bytes=30000000, ''", "raw, 'HTTP/1.1 200 OK|Content-Length: 9||{'"})
    void aStalledWriteOrReadEndsLongBeforeTheAttemptWould(String how, String partialAnswer) throws IOException {
        try (var server = new ServerSocket(Rig.RAW_PEER_PORT, 1, InetAddress.getLoopbackAddress())) {
            var answer = call(how).sendAsync();
            try (Socket stalled = server.accept()) {
                assertThat(stalled.getInputStream().read()).isPositive();
                stalled.getOutputStream()
                        .write(partialAnswer.replace("|", "\r\n").getBytes(UTF_8));
                eventually().until(answer::isDone);
                answer.join().expect(503, "downstream-unavailable");
            }
        }
    }

    @Test
    void aRefusedConnectionIsA503() {
        call("raw?method=POST").send().expect(503, "downstream-unavailable");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 102, 103, 104, 199})
    void anInterimAnswerIsSkipped(int status) throws IOException {
        try (var server = new ServerSocket(Rig.RAW_PEER_PORT, 1, InetAddress.getLoopbackAddress())) {
            var answer = CALLER.get("/edge/reply?name=raw").sendAsync();
            try (Socket peer = server.accept()) {
                assertThat(peer.getInputStream().read(new byte[4096])).isPositive();
                peer.getOutputStream()
                        .write(("HTTP/1.1 " + status + " Soon\r\n\r\n")
                                .repeat(2)
                                .getBytes(UTF_8));
                peer.getOutputStream()
                        .write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 4\r\n\r\nmine".getBytes(UTF_8));
                assertThat(answer.join().expect(200).body()).isEqualTo("mine");
            }
        }
    }

    @Test
    void aGzippedAnswerIsUnpacked() throws IOException {
        try (var server = new ServerSocket(Rig.RAW_PEER_PORT, 1, InetAddress.getLoopbackAddress())) {
            var answer = CALLER.get("/edge/reply?name=raw").sendAsync();
            try (Socket peer = server.accept()) {
                var request = new byte[4096];
                assertThat(new String(request, 0, peer.getInputStream().read(request), UTF_8))
                        .containsIgnoringCase("gzip");
                peer.getOutputStream()
                        .write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\n\r\n"
                                .getBytes(UTF_8));
                try (var packed = new GZIPOutputStream(peer.getOutputStream())) {
                    packed.write("packed".getBytes(UTF_8));
                }
            }
            assertThat(answer.join().expect(200).body()).isEqualTo("packed");
        }
    }

    @Test
    void aCallHasItsOwnHeadersAndAnAgent() {
        PEER.rule(DownstreamTest::ok);
        call("shop_payments?method=DELETE&header=mine").send().expect(200);
        call("peer?header=a%0D%0AX-Other:%20b").send().expect(400, "invalid-request");
        assertThat(PEER.seen())
                .singleElement()
                .satisfies(sent -> assertThat(List.of(sent.method(), sent.header("X-Own"), sent.header("User-Agent")))
                        .containsExactly("DELETE", "mine", "Curfew"));
    }

    @Test
    void aPlain409ToOurOwnRepeatIsRetried() {
        PEER.script(Exchange::drop, request -> request.answer(409, "{}"), DownstreamTest::ok);
        call("peer?method=POST&key=k").send().expect(200);
    }

    @Test
    void aHedgeOvertakesASlowAttemptWhichIsThenAborted() {
        PEER.script(held -> {}, DownstreamTest::ok);
        call("hedged?method=POST&key=k").send().expect(200);
        eventually().until(() -> PEER.seen().get(0).hungUp());
        assertThat(PEER.seen())
                .extracting(sent -> sent.header("Idempotency-Key"))
                .containsOnly("k");

        PEER.rule(request -> request.after(400, DownstreamTest::ok));
        call("hedged?method=POST").send().expect(200);
        assertThat(PEER.seen()).as("what is not safe to repeat").hasSize(1);
    }

    @Test
    void timeoutsUnderATightLimitOpenTheBreaker() {
        PEER.rule(held -> {});
        eventually()
                .until(() -> Stream.generate(CALLER.get("/edge/tuned")::sendAsync).limit(16).toList().stream()
                        .map(CompletableFuture::join)
                        .toList()
                        .stream()
                        .anyMatch(answer -> answer.status() == 503));
    }

    @Test
    void theBreakerCountsOnlyRealFailuresAndSurvivesAnAbandonedProbe() {
        for (int status : new int[] {503, 504}) {
            PEER.rule(request -> request.answer(status, "{\"code\":\"overloaded\"}"));
            for (int i = 0; i < 20; i++) {
                call("fragile").timeoutMs(30_000).send().expect(status);
            }
            assertThat(PEER.seen()).hasSize(20);
        }
        PEER.rule(request -> request.answer(500, "{}"));
        eventually().until(() -> call("fragile").send().status() == 503 && breaker() > 0);
        assertThat(PEER.seen()).hasSizeGreaterThanOrEqualTo(5);

        eventually().until(() -> breaker() == 1);
        PEER.rule(held -> {});
        try (Wire probe = call("fragile").open()) {
            eventually().until(() -> PEER.seen().size() == 1);
            call("fragile").send().expect(503, "downstream-unavailable");
        }
        eventually().until(() -> PEER.seen().get(0).hungUp());
        assertThat(breaker()).isEqualTo(1);
        PEER.rule(DownstreamTest::ok);
        eventually().until(() -> call("fragile").send().status() == 200);
        assertThat(breaker()).isZero();
    }
}
