package dev.curfew.samples.keys.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.testing.Cuts;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class ReactiveCutsTest {
    @Inject
    TestDatabase db;

    @TestHTTPResource
    URI base;

    private void cut(String path) {
        Cuts.everywhere(
                key -> Http.at(base.getPort())
                        .post("/payments/" + path, Map.of("name", key))
                        .key(key)
                        .send()
                        .status(),
                key -> assertThat(db.number("SELECT count(*) FROM payment WHERE name = ?", key))
                        .isEqualTo(1));
    }

    @Test
    void anIdempotentWritePasses() {
        cut("entity");
    }

    @ParameterizedTest
    @ValueSource(strings = {"unkeyed", "unkeyed-pool"})
    void aMissingAnnotationIsCaught(String path) {
        assertThatThrownBy(() -> cut(path)).hasMessageStartingWith("Cut before answer");
    }
}
