package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.it.Rig.DB;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Jobs;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import io.quarkus.test.junit.QuarkusTest;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests that are written to one HTTP/2 connection together arrive in one turn of the event loop, and so share. */
@QuarkusTest
class LookupTest extends RuntimeTest {
    @Inject
    Vertx vertx;

    @Inject
    Database db;

    @Inject
    Jobs jobs;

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

    @ParameterizedTest
    @CsvSource({
        "citext, LAMP, DESK",
        "char(8), lamp, desk",
        "varchar(8), lamp, desk",
        "ware, lamp, desk",
        "label, LAMP, DESK"
    })
    void aStringKeyTakesItsColumnsTypeAndIndex(String type, String one, String other) {
        String table = "by_" + type.replaceAll("\\W", "");
        DB.execute("""
                DROP TYPE IF EXISTS ware, label CASCADE; CREATE EXTENSION IF NOT EXISTS citext;
                CREATE TYPE ware AS ENUM ('lamp', 'desk'); CREATE DOMAIN label AS citext;
                CREATE TABLE %1$s (name %2$s, n integer); INSERT INTO %1$s VALUES ('lamp', 1), ('desk', 2);
                INSERT INTO %1$s SELECT NULL, 0 FROM generate_series(1, 20000);
                CREATE INDEX ON %1$s (name); ANALYZE %1$s""".formatted(table, type));

        Lookup<List<Object>> lookup = db.lookup(
                "SELECT n, statement_timestamp() FROM " + table + " WHERE name = $1",
                row -> List.of(row.getInteger(0), row.getValue(1)));

        assertThat(lookup.one(one).await().indefinitely().get(0)).isEqualTo(1);
        var both = eventually()
                .until(
                        () -> inOneTurn(lookup, one, other),
                        rows -> rows.get(0).get(1).equals(rows.get(1).get(1)));

        assertThat(both).extracting(row -> row.get(0)).containsExactly(1, 2);
        DB.terminate(DB.backends("true")); // They report their counts as they end.
        String counter = "SELECT %s FROM pg_stat_user_tables WHERE relname = '" + table + "'";
        eventually().until(() -> DB.number(counter.formatted("idx_scan")) >= 3);
        assertThat(DB.number(counter.formatted("seq_scan")))
                .as("only to build the index")
                .isEqualTo(1);
    }

    private <T> List<T> inOneTurn(Lookup<T> lookup, String one, String other) {
        return jobs.run(
                        "pair",
                        () -> Uni.join().all(lookup.one(one), lookup.one(other)).andFailFast())
                .toCompletableFuture()
                .join();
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
