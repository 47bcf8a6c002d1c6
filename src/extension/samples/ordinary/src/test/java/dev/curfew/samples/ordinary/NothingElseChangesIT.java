package dev.curfew.samples.ordinary;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.nio.file.Path;
import java.util.Base64;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The same service with the extension and without it. */
class NothingElseChangesIT {
    private static final TestDatabase WITH_DB = Postgres.sharedDatabase();
    private static final TestDatabase WITHOUT_DB = Postgres.sharedDatabase();

    @AutoClose
    private static final Service WITH = Service.plain(WITH_DB);

    @AutoClose
    private static final Service WITHOUT =
            Service.plain(WITHOUT_DB).app(Path.of("../ordinary-stock/target/quarkus-app"));

    @BeforeAll
    static void start() {
        Service.startAll(WITH, WITHOUT);
        assertThat(WITH.log()).containsPattern("Installed features.*curfew");
        assertThat(WITHOUT.log()).doesNotContainPattern("Installed features.*curfew");
    }

    static Stream<Arguments> requests() {
        String upload = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\n"
                + "x".repeat(2 << 20) + "\r\n--b--\r\n";
        return Stream.of(
                expect(404, http -> http.get("/nowhere")),
                expect(404, http -> http.get("/outcomes")),
                expect(404, http -> http.get("/q/timeouts")),
                expect(500, http -> http.get("/library/bug")),
                expect(200, http -> http.post("/library/books", "{\"title\": \"a\", \"pages\": \"3\", \"colour\": 1}")),
                expect(401, http -> http.get("/library/private").header("Authorization", "Basic YTpi")),
                expect(
                        200,
                        http -> http.get("/library/private")
                                .header(
                                        "Authorization",
                                        "Basic "
                                                + Base64.getEncoder()
                                                        .encodeToString("reader:lamplight".getBytes(UTF_8)))),
                expect(200, http -> http.get("/library/shelf;row=7")),
                expect(
                        200,
                        http -> http.request("POST", "/library/form")
                                .body("application/x-www-form-urlencoded", "title=a+b".getBytes(UTF_8))),
                expect(
                        200,
                        http -> http.request("POST", "/library/upload")
                                .body("multipart/form-data; boundary=b", upload.getBytes(UTF_8))),
                expect(200, http -> http.get("/library/stream")),
                expect(200, http -> http.get("/library/report")));
    }

    private static Arguments expect(int status, Function<Http, Http.Request> request) {
        return Arguments.of(status, request);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("requests")
    void aRequestWithNoTimeoutGetsTheSameAnswer(int status, Function<Http, Http.Request> request) {
        var stock = request.apply(WITHOUT.http()).sendAsync();
        assertThat(request.apply(WITH.http()).send()).isEqualTo(stock.join().expect(status));
    }

    @Test
    void itHasTheSameTables() {
        String tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1";
        assertThat(WITH_DB.column(tables)).contains("steps").isEqualTo(WITHOUT_DB.column(tables));
    }

    @Test
    void aWriteWithNoLimitRunsToItsEndWhateverItsCallerDoes() {
        try (Wire caller =
                WITH.http().request("POST", "/library/loan?name=left").open()) {
            eventually().until(() -> WITH_DB.stalled() == 1);
        }
        WITH.http()
                .request("POST", "/library/loan?name=hasty")
                .timeoutMs(200)
                .send()
                .expect(204);
        WITH.http()
                .request("POST", "/library/loan?name=spent")
                .timeoutMs(10)
                .send()
                .expect(504, "deadline-exceeded");
        eventually()
                .untilAsserted(() -> assertThat(WITH_DB.column("SELECT name FROM steps ORDER BY 1"))
                        .containsExactly("hasty", "hasty", "left", "left"));
    }

    @Test
    void aReadObeysItsHeaderWhateverTheMappersSayAndIsMeasured() {
        WITH.http().get("/library/report").timeoutMs(300).send().expect(504, "deadline-exceeded");
        WITH.http().get("/library/shelf").timeoutMs("soon").send().expect(400, "invalid-request");
        WITH.http().get("/library/shelf;row=1").send().expect(200);
        var measured = WITH.management().get("/q/timeouts").send().json().get("library-shelf");
        assertThat(measured.get("samples").asInt()).isPositive();
        assertThat(measured.get("limitMs").isNull()).isTrue();
        assertThat(WITH.metric("curfew_expired_total", "library-report")).isOne();
        assertThat(WITH.log()).doesNotContain("ERROR");
    }
}
