package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysIT extends AppTest {
    private final App app = App.of(Build.CURFEW);

    private Answer send(String path) {
        String login = Base64.getEncoder().encodeToString("customer:password".getBytes(StandardCharsets.UTF_8));
        return app.service
                .http()
                .request("POST", path + "?id=" + id)
                .header("Authorization", "Basic " + login)
                .key(id)
                .send();
    }

    @ParameterizedTest
    @ValueSource(strings = {"entity", "exempt-entity"})
    void anEntityInsideOnceIsNotPersistedAndTheLogSaysWhy(String way) {
        int logged = app.service.log().length();
        List<Integer> statuses =
                Stream.generate(() -> send("/keyed/" + way).status()).limit(3).toList();
        assertThat(app.notes(id)).isZero();
        assertThat(statuses).containsOnly(500);
        eventually()
                .untilAsserted(
                        () -> assertThat(app.service.log().substring(logged)).contains("keys.once"));
    }

    @Test
    void aWriteOnTheKeysOwnTransactionIsAppliedOnce() {
        send("/keyed/proper").expect(201);
        assertThat(send("/keyed/proper").expect(201).header("Idempotent-Replayed"))
                .isEqualTo("true");
        assertThat(app.notes(id)).isOne();
    }
}
