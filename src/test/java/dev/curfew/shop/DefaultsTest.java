package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.Test;

/** A test as a newcomer writes one: no settings, the embedded database, and a token from dev mode's file. */
@QuarkusTest
class DefaultsTest {
    @Test
    void theShopRunsOnItsDefaults() throws IOException {
        String admin =
                Files.readString(Path.of("../target/test-keys/env")).replaceFirst("(?s).*ADMIN_TOKEN=(\\S+).*", "$1");
        // The first request of a cold process may need more than its limit.
        eventually()
                .untilAsserted(() -> given().auth()
                        .oauth2(admin)
                        .get("/items/none")
                        .then()
                        .statusCode(404)
                        .body("detail", equalTo("There is no such resource.")));
        given().auth()
                .oauth2(admin)
                .get("/nowhere")
                .then()
                .statusCode(404)
                .body("detail", equalTo("There is no such endpoint."));
        assertThat(ConfigProvider.getConfig().getValue("curfew.deadline.p99", String.class))
                .isEqualTo("600ms");
    }
}
