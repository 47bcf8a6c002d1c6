package dev.curfew.samples.keys;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import java.net.http.HttpHeaders;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs its tests under each isolation level and behind PgBouncer. Each test has a name of its own, which is also its key. */
@ParameterizedClass
@EnumSource(Rig.Kind.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class KeyedTest {
    @Parameter
    protected Rig.Kind kind;

    protected Rig rig;
    protected Http caller;
    protected String name;

    @BeforeParameterizedClassInvocation
    void start(Rig.Kind next) {
        rig = new Rig(next);
        caller = rig.caller("caller");
        rig.service.start();
    }

    @AfterParameterizedClassInvocation
    void stop() {
        rig.close();
    }

    @BeforeEach
    void rename() {
        name = UUID.randomUUID().toString();
    }

    protected Http.Request post(String path, String how) {
        return caller.post("/payments" + path, Map.of("name", name, "how", how)).key(name);
    }

    protected Http.Request fresh(String path, String how) {
        rename();
        return post(path, how);
    }

    protected Answer outcome(String method) {
        return caller.get("/outcomes?operation=payment-" + method + "&key=" + name)
                .send();
    }

    protected static void assertReplay(Answer first, Answer again) {
        assertThat(again.header("Idempotent-Replayed")).isEqualTo("true");
        assertThat(again.status()).isEqualTo(first.status());
        assertThat(again.body()).isEqualTo(first.body());
        BiPredicate<String, String> stored = (header, value) -> !header.matches("(?i)idempotent-replayed|set-cookie");
        assertThat(HttpHeaders.of(again.headers().map(), stored))
                .isEqualTo(HttpHeaders.of(first.headers().map(), stored));
    }

    protected void assertRefused(Http.Request request, String reason) {
        request.send().expect(500);
        eventually().untilAsserted(() -> assertThat(rig.service.log()).contains(reason));
    }
}
