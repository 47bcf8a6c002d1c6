package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.it.probe.ProbeResource;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Wire;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.HttpVersion;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class GateTest extends RuntimeTest {
    @Inject
    Vertx vertx;

    private static Http.Request echo() {
        return CALLER.post("/probe/echo", Map.of());
    }

    private static List<String> cause(Answer timeout) {
        timeout.expect(504, "deadline-exceeded");
        return List.of(timeout.text("stage"), timeout.text("budgetMs"), timeout.text("limitedBy"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"50", "0", "-1", "50.9", "-99999999999999999999999", "9000, 7"})
    void aSpentBudgetIsRefusedBeforeTheTokenOrTheBodyIsRead(String timeout) {
        try (Wire caller = CALLER.as("bad")
                .request("POST", "/probe/echo")
                .timeoutMs(timeout)
                .openHead("Content-Length: 9")) {
            Answer answer = caller.answer();
            assertThat(cause(answer)).containsExactly("arrival", "0", "caller");
            assertThat(answer.text("outcome")).isEqualTo("not-applied");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"30050|30000", "30050.9|30000", "60000 , 30050|30000", "1e30|120020"})
    void theBudgetIsTheTimeoutLessTheMarginAndAtMostTheLimit(String timeout, String budget) {
        assertThat(echo().timeoutMs(timeout).send().text("budgetMs")).isEqualTo(budget);
    }

    @Test
    void theEarliestOfAllHeadersWins() {
        var request = echo().timeoutMs(60_000).timeoutMs(50_000).header("x-envoy-expected-rq-timeout-ms", 40_050);
        assertThat(request.send().text("budgetMs")).isEqualTo("40000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"5s", "abc", "NaN", "5d", "0x10", "1 2"})
    void aTimeoutThatIsNoNumberIsRefused(String timeout) {
        assertThat(echo().timeoutMs(timeout)
                        .send()
                        .expect(400, "invalid-request")
                        .text("detail"))
                .contains("X-Request-Timeout-Ms", "milliseconds");
    }

    @Test
    void aTimeoutSaysWhereAndByWhom() {
        CALLER.get("/probe/nap?seconds=0").send().expect(200);
        assertThat(cause(CALLER.get("/probe/limited").send())).containsExactly("database", "620", "limit");
        assertThat(cause(CALLER.get("/probe/limited").timeoutMs(650).send()))
                .containsExactly("database", "600", "caller");
        eventually().until(() -> requests("operation", "limited", "kind", "cut-short") == 1);
    }

    @Test
    void blockingCodeCanCheckForExpiry() {
        assertThat(cause(CALLER.get("/probe/spin").timeoutMs(550).send())).containsExactly("handler", "500", "caller");
        eventually().until(() -> ProbeResource.SPINNING.get() == 0);
    }

    @Test
    void anAnswerThatRacesTheTimerIsWholeOrNotSent() {
        for (int i = 0; i < 100; i++) {
            Answer answer =
                    CALLER.get("/probe/spin?answerLate=true").timeoutMs(60).send();
            if (answer.status() == 200) {
                assertThat(answer.body()).isEqualTo("late");
            } else if (answer.status() == 503) {
                answer.expect(503, "overloaded"); // So short a budget affords hardly any lag.
            } else {
                answer.expect(504, "deadline-exceeded");
            }
        }
    }

    @Test
    void anHttp2ResetStopsItsOwnQueryAndIsCounted() {
        HttpClient client = vertx.createHttpClient(
                new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));
        long gone = requests("operation", "probe-sleep", "status", "499");
        HttpClientRequest first = sleepOn(client);
        HttpClientRequest second = sleepOn(client);
        eventually().until(() -> Rig.sleeping() == 2);
        first.reset();
        eventually().until(() -> Rig.sleeping() == 1);
        for (int i = 0; i < 300; i++) {
            sleepOn(client).reset();
        }
        eventually().until(() -> Rig.sleeping() == 1 && requests("status", "499") >= gone + 301);
        assertThat(second.response().isComplete())
                .as("many resets leave the connection open")
                .isFalse();
        client.close();
        eventually().until(() -> Rig.sleeping() == 0);
        assertThat(requests("operation", "probe-sleep", "status", "499")).isGreaterThan(gone + 1);
    }

    private static HttpClientRequest sleepOn(HttpClient client) {
        return client.request(HttpMethod.GET, CALLER.port(), "127.0.0.1", "/probe/sleep?seconds=90")
                .compose(request -> request.exceptionHandler(reset -> {})
                        .putHeader("Authorization", "Bearer " + CALLER.token())
                        .end()
                        .map(request))
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** With no time the answer is a problem, and with some it is the endpoint's own. */
    @ParameterizedTest
    @ValueSource(strings = {"0", "600"})
    void http2AnswersThatAreNeverReadAreCutOffAndTheirConnectionStays(String timeout) {
        HttpClient client = vertx.createHttpClient(new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setInitialSettings(new Http2Settings().setInitialWindowSize(0)));
        Set<HttpConnection> connections = ConcurrentHashMap.newKeySet();
        for (int round = 0; round < 3; round++) {
            List<Future<Buffer>> bodies = Stream.generate(
                            () -> client.request(HttpMethod.GET, CALLER.port(), "127.0.0.1", "/probe/nap")
                                    .onSuccess(request -> connections.add(request.connection()))
                                    .compose(request -> request.putHeader("X-Request-Timeout-Ms", timeout)
                                            .send()
                                            .compose(HttpClientResponse::body)))
                    .limit(200)
                    .toList();
            eventually().until(() -> bodies.stream().allMatch(Future::failed));
        }
        assertThat(connections).hasSize(1);
        client.close();
    }

    @Test
    void anErrorToHeadOverHttp2HasNoBody() {
        HttpClient client = vertx.createHttpClient(
                new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));
        var body = client.request(HttpMethod.HEAD, CALLER.port(), "127.0.0.1", "/probe/nap")
                .compose(request -> request.putHeader("X-Request-Timeout-Ms", "0")
                        .send()
                        .expecting(HttpResponseExpectation.SC_GATEWAY_TIMEOUT)
                        .compose(HttpClientResponse::body));
        assertThat(body.toCompletionStage().toCompletableFuture().join().length())
                .isZero();
        client.close();
    }
}
