package dev.curfew.samples.keys;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.RoundTrips;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds for an {@code @Idempotent} method of either kind. */
public abstract class KeysContract extends KeyedTest {
    private TestDatabase.Hold stallWrites() {
        return rig.db.hold("LOCK TABLE payment");
    }

    @ParameterizedTest
    @CsvSource({
        "ok, 200, 1",
        "headers, 201, 1",
        "empty, 204, 1",
        "text, 200, 1",
        "binary, 200, 1",
        "mebibyte, 200, 1",
        "402, 402, 1",
        "throw-mapped, 402, 0",
        "throw-mapped-later, 410, 0",
        "throw-404, 404, 0",
        "throw-problem, 422, 0",
        "doom, 409, 0"
    })
    void aFinalAnswerIsStoredAndReplayed(String how, int status, int payments) {
        Answer first = post("", how).send().expect(status);

        assertThat(first.header("Idempotent-Replayed")).isNull();
        assertReplay(first, post("", how).send());
        assertThat(rig.payments(name)).isEqualTo(payments);
        assertThat(rig.runs(name)).isEqualTo(1);
        assertThat(outcome("pay").expect(200).json().get("status").asInt()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "400, 400",
        "401, 401",
        "403, 403",
        "408, 408",
        "425, 425",
        "429, 429",
        "503, 503",
        "throw-429, 429",
        "throw-bug, 500",
        "throw-redirect, 303",
        "doom-ok, 500",
        "too-large, 500"
    })
    void anyOtherEndRollsBackAndLeavesTheKeyUnused(String how, int status) {
        post("", how).send().expect(status);
        post("", how).send().expect(status);

        assertThat(rig.runs(name)).isEqualTo(2);
        assertThat(rig.payments(name)).isZero();
        outcome("pay").expect(404);
        post("", "ok").send().expect(200);
    }

    @Test
    void anAnswerThatIsTooLargeSaysSo() {
        post("", "too-large").send().expect(500, "answer-too-large");
    }

    @Test
    void aReplayHasTheMethodsHeadersButNoCookie() {
        Answer first = post("", "headers").send();
        Answer again = post("", "headers").send();

        assertThat(first.header("Set-Cookie")).startsWith("session=");
        assertThat(again.header("Set-Cookie")).isNull();
        assertThat(again.headers().allValues("X-Own")).containsExactly("a", "b");
        assertThat(again.header("Location")).endsWith("/payments/" + again.header("X-Direct"));
    }

    @Test
    void theAnswerIsWhatQuarkusWouldHaveWrittenAndHidesASecureField() {
        Answer stock = post("/unkeyed", "ok").send().expect(201);
        Answer first = post("/entity", "ok").send().expect(201);

        assertThat(first.headers()).isEqualTo(stock.headers());
        assertThat(first.body().replace(first.text("id"), ""))
                .isEqualTo(stock.body().replace(stock.text("id"), ""));
        assertReplay(first, post("/entity", "ok").send());
        assertThat(first.body() + outcome("entity").expect(200).body()).doesNotContain("hidden");
        assertThat(rig.service
                        .http()
                        .as(Tokens.TRUSTED.of("boss", "admin"))
                        .post("/payments/entity", Map.of("name", name))
                        .key(name)
                        .send()
                        .body())
                .contains("hidden");
    }

    @Test
    void theRequestIsComparedAsItWasSent() {
        Answer first = post("", "ok").send().expect(200);

        assertReplay(
                first,
                caller.post("/payments", " { \"name\" : \"%s\",\n\"how\":\"\\u006fk\"}".formatted(name))
                        .key('"' + name + '"')
                        .send());
        assertReplay(
                first,
                caller.post("/payments", "{\"how\":\"ok\",\"name\":\"%s\"}".formatted(name))
                        .key(name)
                        .send());
        post("", "402").send().expect(422, "idempotency-key-reused");
        post("?other=query", "ok").send().expect(422, "idempotency-key-reused");
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void aBodyOfOneMebibyteIsCompared() {
        Function<String, Answer> send =
                last -> caller.post("/payments", Map.of("name", name, "more", "x".repeat(1 << 20) + last))
                        .key(name)
                        .send();

        assertReplay(send.apply("a").expect(200), send.apply("a"));
        send.apply("b").expect(422, "idempotency-key-reused");
    }

    private Answer form(String boundary, String... parts) {
        String body = Stream.of(parts)
                        .map(part -> "--" + boundary + "\r\nContent-Disposition: form-data; " + part + "\r\n")
                        .collect(Collectors.joining())
                + "--" + boundary + "--\r\n";
        return caller.request("POST", "/payments/form")
                .key(name)
                .body("multipart/form-data; boundary=" + boundary, body.getBytes(UTF_8))
                .send();
    }

    @Test
    void aFormIsComparedByItsFieldsAndFiles() {
        String field = "name=\"name\"\r\n\r\n" + name;
        String file = "name=\"file\"; filename=\"a.txt\"\r\n\r\n";

        assertReplay(form("one", field, file + "text").expect(200), form("two", file + "text", field));
        form("one", field, file + "other").expect(422, "idempotency-key-reused");
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void aKeyIsRequiredAndBelongsToItsCallerAndOperation() {
        Map<String, String> order = Map.of("name", name);
        caller.post("/payments", order).send().expect(400, "invalid-request");
        caller.post("/payments", order).key("\"open").send().expect(400, "invalid-request");
        caller.post("/payments", order).key("k".repeat(256)).send().expect(400, "invalid-request");
        rig.service.http().post("/payments", order).key(name).send().expect(401);
        assertThat(rig.runs(name)).isZero();

        caller.post("/payments", order).key(name).send().expect(200);
        caller.post("/payments/entity", order).key(name).send().expect(201);
        rig.caller("other")
                .get("/outcomes?operation=payment-pay&key=" + name)
                .send()
                .expect(404);
        rig.caller("other").post("/payments", order).key(name).send().expect(200);
        assertThat(rig.payments(name)).isEqualTo(3);
    }

    @Test
    void aCallerOfTheSameNameInAnotherTenantHasOtherKeys() {
        post("", "ok").send().expect(200);
        for (String tenant : List.of("Default", "north", "south")) {
            var claims = Tokens.claims("caller");
            claims.setClaim("tenant", tenant);
            caller = rig.service.http().as(Tokens.TRUSTED.sign(claims));
            outcome("pay").expect(tenant.equals("Default") ? 200 : 404);
            post("", "ok").send().expect(200);
            outcome("pay").expect(200);
        }
        caller = rig.caller("caller");
        assertThat(rig.payments(name)).isEqualTo(3);
    }

    @Test
    void anOptionalKeyMayBeLeftOutAndAnonymousKeysAreNeverShown() {
        Http nobody = rig.service.http();
        Http.Request keyed =
                nobody.post("/payments/entity", Map.of("name", name)).key(name);
        assertReplay(keyed.send().expect(201), keyed.send());
        nobody.get("/outcomes?operation=payment-entity&key=" + name).send().expect(401);
        outcome("entity").expect(404);

        nobody.post("/payments/entity", Map.of("name", name)).send().expect(201);
        nobody.post("/payments/entity", Map.of("name", name)).send().expect(201);
        assertThat(rig.payments(name)).isEqualTo(3);
    }

    @Test
    void duplicatesWaitWithNoConnectionAndNeverRun() {
        List<CompletableFuture<Answer>> answers;
        CompletableFuture<Answer> other;
        try (var lock = stallWrites()) {
            var first = post("", "ok").sendAsync();
            eventually().until(() -> rig.db.stalled() == 1);
            answers = Stream.concat(
                            Stream.of(first),
                            Stream.generate(post("", "ok").timeoutMs(50_000)::sendAsync)
                                    .limit(3 * Rig.POOL))
                    .toList();
            other = post("", "402").timeoutMs(50_000).sendAsync();
            // While the others are still arriving, so short a budget may be refused for load. None gives way to it.
            eventually()
                    .until(
                            post("", "ok")
                                    .header("X-Request-Criticality", "sheddable")
                                    .timeoutMs(500)::send,
                            answer -> answer.status() != 503)
                    .expect(504, "deadline-exceeded");
            outcome("pay").expect(404);
            assertThat(rig.db.stalled()).isEqualTo(1);
        }
        answers.stream()
                .skip(1)
                .forEach(answer -> assertReplay(answers.get(0).join().expect(200), answer.join()));
        other.join().expect(422, "idempotency-key-reused");
        assertThat(rig.runs(name)).isEqualTo(1);
        assertThat(rig.service.metric("curfew_keys_replays_total")).isGreaterThanOrEqualTo(3 * Rig.POOL);
        assertThat(rig.service.metric("curfew_keys_wait_seconds_count")).isPositive();
    }

    @Test
    void duplicatesThatRaceRunOnce() {
        for (int round = 0; round < 20; round++) {
            var answers = Stream.generate(fresh("", "ok").timeoutMs(50_000)::sendAsync)
                    .limit(6)
                    .toList();

            assertThat(answers.stream()
                            .map(answer -> answer.join().expect(200).body())
                            .distinct())
                    .hasSize(1);
            assertThat(rig.runs(name)).isEqualTo(1);
        }
    }

    @Test
    void aDuplicateWithNoDeadlineIsToldToComeBack() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        try (var lock = stallWrites()) {
            var unused = post("", "ok").sendAsync();
            eventually().until(() -> rig.db.stalled() == 1);

            assertThat(post("", "ok")
                            .send()
                            .expect(409, "idempotency-key-in-use")
                            .header("Retry-After"))
                    .isEqualTo("1");
        }
        post("", "ok").send().expect(200);
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    /** The method catches the stop's failure, and returns a 409, which would otherwise be stored. */
    @Test
    void afterAStopNothingCommitsAndAWaitingDuplicateTakesOver() {
        CompletableFuture<Answer> duplicate;
        try (var lock = stallWrites()) {
            try (Wire first = post("", "201").timeoutMs(50_000).open()) {
                eventually().until(() -> rig.db.stalled() == 1);
                duplicate = post("", "201").timeoutMs(50_000).sendAsync();
            }
            eventually().until(() -> rig.runs(name) == 2);
        }
        duplicate.join().expect(201);
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void aFinishedKeyIsPurgedAfterItsRetentionAndIsThenNew() {
        post("", "ok").send().expect(200);
        rig.db.execute(
                "UPDATE idempotency_keys SET completed_at = now() - interval '25 hours' WHERE body LIKE ?",
                "%" + name + "%");

        eventually().until(() -> outcome("pay").status() == 404);
        post("", "402").send().expect(402);
    }

    @Test
    void aKeyAddsNoCommitAndTwoRoundTrips() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        RoundTrips without = rig.costOf(() -> fresh("/unkeyed", "ok"));

        assertThat(rig.costOf(() -> fresh("/entity", "ok"))).isEqualTo(new RoundTrips(without.count() + 2, 1));
        assertThat(without.commits()).isEqualTo(1);
    }

    /** The old table, with a writer of its release at work on it. */
    @Test
    void formatTwoGetsItsColumnsBesideARunningWriter() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        String insert =
                "INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body) VALUES (gen_random_uuid(), gen_random_uuid(), now(), 201, '{}')";
        try (var old = new Rig(kind)) {
            old.db.execute(
                    "CREATE TABLE idempotency_keys (id uuid PRIMARY KEY, fingerprint uuid NOT NULL, completed_at timestamptz, status integer, body text NOT NULL, location text)");
            try (var writer = old.db.hold(insert)) {
                old.service.launch();
                eventually().until(() -> old.db.stalled() == 1);
                old.db.execute(insert);
            }
            old.service.awaitReady();
            old.db.execute(insert);

            old.caller("caller")
                    .post("/payments", Map.of("name", name))
                    .key(name)
                    .send()
                    .expect(200);
            assertThat(old.db.column("SELECT status FROM idempotency_keys ORDER BY 1"))
                    .containsExactly("200", "201", "201");
        }
    }
}
