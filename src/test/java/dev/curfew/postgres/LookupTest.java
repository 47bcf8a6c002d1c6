package dev.curfew.postgres;

import static dev.curfew.probe.Rig.CALLER;
import static dev.curfew.probe.Rig.DB;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.probe.Rig;
import dev.curfew.probe.RuntimeTest;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.TestProfile;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Requests that are written to one HTTP/2 connection together arrive in one turn of the event loop, and so share. */
@QuarkusTest
@TestProfile(Rig.Profile.class)
class LookupTest extends RuntimeTest {
    @Inject
    Vertx vertx;

    @Inject
    Database db;

    private HttpClient client;
    private Context context;

    record Asked(String id, long timeoutMs) {}

    @BeforeEach
    void connect() {
        DB.execute(
                "INSERT INTO probes SELECT unnest('{a,b,c,bad,slow,also-slow,\"it''s, {語}\",NULL-like}'::text[]) ON CONFLICT DO NOTHING");
        client = vertx.createHttpClient(new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setDefaultPort(CALLER.port())
                .setDefaultHost("127.0.0.1"));
        context = vertx.getOrCreateContext();
        eventually().until(() -> statements(together("a", "b")) == 1);
    }

    @AfterEach
    void hangUp() {
        client.close().toCompletionStage().toCompletableFuture().join();
    }

    private List<CompletableFuture<Answer>> together(String... ids) {
        return together(Stream.of(ids).map(id -> new Asked(id, 60_000)).toList());
    }

    private List<CompletableFuture<Answer>> together(List<Asked> all) {
        var answers = new CompletableFuture<List<CompletableFuture<Answer>>>();
        context.runOnContext(now -> answers.complete(all.stream().map(this::ask).toList()));
        return answers.join();
    }

    private CompletableFuture<Answer> ask(Asked asked) {
        return client.request(HttpMethod.GET, "/probe/lookup?id=" + Http.encode(asked.id()))
                .compose(request -> request.putHeader("Authorization", "Bearer " + CALLER.token())
                        .putHeader("X-Request-Timeout-Ms", "" + asked.timeoutMs())
                        .send()
                        .compose(response ->
                                response.body().map(body -> new Answer(response.statusCode(), null, body.toString()))))
                .toCompletionStage()
                .toCompletableFuture();
    }

    private static long statements(List<CompletableFuture<Answer>> answers) {
        return answers.stream()
                .map(CompletableFuture::join)
                .filter(answer -> answer.status() == 200)
                .map(answer -> answer.text("statement"))
                .distinct()
                .count();
    }

    @Test
    void eachCallerGetsItsOwnRowFromOneStatement() {
        String[] ids = {"c", "none", "it's, {語}", "a", "c", "NULL"};
        var answers = eventually().until(() -> together(ids), all -> statements(all) == 1);

        assertThat(answers.stream()
                        .map(CompletableFuture::join)
                        .map(answer -> answer.status() + " " + answer.text("id")))
                .containsExactly("200 c", "404 ", "200 it's, {語}", "200 a", "200 c", "404 ");
    }

    @Test
    void oneBadKeyFailsOnlyItsOwnCaller() {
        assertThat(together("a", "bad", "b").stream()
                        .map(answer -> answer.join().status()))
                .containsExactly(200, 500, 200);
    }

    @Test
    void aStuckKeyHoldsUpNoOtherAndStopsWithItsCaller() {
        var answers = together("a", "slow", "b");

        answers.get(0).join().expect(200);
        answers.get(2).join().expect(200);
        together("c").get(0).join().expect(200);
        eventually().until(() -> Rig.sleeping() == 1);
        assertThat(answers.get(1)).isNotDone();
    }

    @Test
    void eachCallerHasItsOwnDeadline() {
        var answers = together(List.of(new Asked("slow", 400), new Asked("also-slow", 60_000)));

        assertThat(answers.get(0).join().expect(504).text("code")).isEqualTo("deadline-exceeded");
        eventually().until(() -> Rig.sleeping() == 1);
        assertThat(answers.get(1)).isNotDone();
    }

    @Test
    void theServersTimeoutFollowsTheLongestBudget() {
        var answers = eventually()
                .until(
                        () -> together(List.of(new Asked("a", 5_000), new Asked("b", 60_000), new Asked("c", 5_000))),
                        all -> statements(all) == 1);

        assertThat(answers.get(0).join().json().get("timeoutMs").longValue()).isBetween(50_000L, 100_000L);
    }

    @Test
    void aReadSeesWhatWasCommittedBeforeItAsked() {
        for (int i = 0; i < 20; i++) {
            var earlier = together("fresh-" + i, "a");
            DB.execute("INSERT INTO probes VALUES (?)", "fresh-" + i);
            together("fresh-" + i, "b").get(0).join().expect(200);
            earlier.forEach(CompletableFuture::join);
        }
    }

    @Test
    void aKeyMayHaveSeveralPartsOfAnyType() {
        Lookup<String> joined =
                db.lookup("SELECT concat($1, '$2', $2::text, $3) WHERE $1 > 0;", row -> row.getString(0));
        Lookup<Double> doubled = db.lookup("SELECT 2 * $1::float8", row -> row.getDouble(0));

        assertThat(Uni.join()
                        .all(
                                joined.optional(1L, "x", true),
                                joined.optional(0L, "y", true),
                                joined.optional(2L, "z", false))
                        .andFailFast()
                        .await()
                        .indefinitely())
                .containsExactly(Optional.of("1$2xt"), Optional.empty(), Optional.of("2$2zf"));
        assertThat(doubled.one(1.5).await().indefinitely()).isEqualTo(3.0);
    }
}
