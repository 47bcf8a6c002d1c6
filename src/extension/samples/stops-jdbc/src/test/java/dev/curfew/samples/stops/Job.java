package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One request to a sample, with what it did and what it wrote. */
record Job(Sample sample, String path, String id) {
    Http.Request request(String method) {
        return sample.service.http().request(method, path + (path.contains("?") ? "&" : "?") + "run=" + id);
    }

    Http.Request within(int millis) {
        return request("GET").timeoutMs(millis);
    }

    Answer send() {
        return within(Stop.LONG_MS).send();
    }

    CompletableFuture<Answer> sendAsync() {
        return within(Stop.LONG_MS).sendAsync();
    }

    /** Sends the request, and stops it when {@code point} has returned. */
    void stop(Stop how, Runnable point) {
        try (Wire caller =
                within(how == Stop.EXPIRY ? Stop.SHORT_MS : Stop.LONG_MS).open()) {
            point.run();
            if (how == Stop.EXPIRY) {
                caller.answer().expect(504, "deadline-exceeded");
                return;
            }
        }
        await("hung up");
    }

    void stopInQuery(Stop how) {
        stop(how, () -> sample.awaitStalled(1));
    }

    void stopInCall(Stop how) {
        sample.downstream.rule(held -> {});
        stop(how, () -> eventually().until(() -> !sample.downstream.seen().isEmpty()));
    }

    /** Stops it while it is paused, and then lets its code go on. */
    void stopInJava(Stop how) {
        stop(how, () -> await("paused"));
        resume();
    }

    void resume() {
        sample.service.http().request("POST", "/runs/resume?of=" + id).send().expect(204);
    }

    void await(String event) {
        eventually().untilAsserted(() -> assertThat(events()).contains(event));
    }

    Job awaitEnd() {
        await("ended");
        return this;
    }

    List<String> events() {
        return sample.service
                .http()
                .get("/runs/events?of=" + id)
                .send()
                .expect(200)
                .body()
                .lines()
                .toList();
    }

    List<String> rows() {
        return rows(sample.db);
    }

    List<String> rows(TestDatabase database) {
        return database.column("SELECT name FROM note WHERE run = ? ORDER BY id", id);
    }
}
