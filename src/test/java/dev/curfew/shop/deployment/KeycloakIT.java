package dev.curfew.shop.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.curfew.shop.operations.Manifests;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A real Keycloak and the shop, both set up from the recipe of the operating page. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KeycloakIT {
    private static final String ALICE = "grant_type=password&username=alice&password=secret&scope=openid";
    private static final Map<String, Object> LAMP = Map.of("name", "Lamp", "priceCents", 100, "stock", 10);

    private final int port = Scratch.port();
    private final Service shop = Checks.shopOn(Postgres.sharedDatabase())
            .unset("mp.jwt.verify.publickey.location")
            .unset("mp.jwt.verify.issuer")
            .env(Manifests.properties(Parts.recipe("Keycloak", "properties")
                    .replace("https://login.example.com", "http://127.0.0.1:" + port)));
    private Child keycloak;

    @BeforeAll
    void start() throws IOException {
        Path home = Scratch.folder("keycloak");
        Child.run(List.of(
                "tar", "-xf", Parts.FOLDER + "/keycloak.tar.gz", "--strip-components=1", "-C", home.toString()));
        Files.writeString(
                Files.createDirectories(home.resolve("data/import")).resolve("shop-realm.json"), realm().toString());
        var command = new ProcessBuilder(
                home + "/bin/kc.sh", "start-dev", "--import-realm", "--http-host=127.0.0.1", "--http-port=" + port);
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-Xmx768m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        keycloak = new Child(command);
        keycloak.await(this::realmIsUp);
        shop.start();
    }

    @AfterAll
    void stop() {
        shop.close();
        if (keycloak != null) {
            keycloak.close();
        }
    }

    @Test
    void aClientWithTheRoleStocksTheShopAndAUserOrders() {
        Http backOffice = shop.http().as(token("storefront", "grant_type=client_credentials", "access_token"));
        String token = token("storefront", ALICE, "access_token");
        Http alice = shop.http().as(token);

        backOffice.put("/items/lamp", LAMP).send().expect(201);
        backOffice
                .post("/accounts/" + claims(token).path("sub").asText() + "/deposits", Map.of("amountCents", 100))
                .key("funds")
                .send()
                .expect(201);
        alice.post("/orders", Map.of("itemId", "lamp", "qty", 1))
                .key("first")
                .send()
                .expect(201);
        alice.put("/items/lamp", LAMP).send().expect(403);
    }

    @Test
    void anIdTokenIsRefusedEvenIfItsAudienceFits() {
        shop.http()
                .as(token("storefront", ALICE, "id_token"))
                .get("/items")
                .send()
                .expect(401);
        String fitting = token("curfew", ALICE, "id_token");
        assertThat(claims(fitting).path("aud").asText()).isEqualTo("curfew");
        shop.http().as(fitting).get("/items").send().expect(401);
    }

    @Test
    void anotherClientsTokenIsMeantForAccountAndIsRefused() {
        for (String grant : List.of(ALICE, "grant_type=client_credentials")) {
            String token = token("wiki", grant, "access_token");
            assertThat(claims(token).path("aud").asText()).isEqualTo("account");
            assertThat(shop.http().as(token).get("/items").send().expect(401).text("detail"))
                    .contains("audience");
        }
    }

    /** The recipe's realm with people and other clients. The password grant stands in for a browser. */
    private static JsonNode realm() {
        var realm = (ObjectNode) Answer.parse(Parts.recipe("Keycloak", "json"));
        ArrayNode clients = realm.withArray("clients");
        clients.addObject().put("clientId", "wiki").put("serviceAccountsEnabled", true);
        clients.addObject().put("clientId", "curfew");
        clients.forEach(client -> ((ObjectNode) client).put("secret", "secret").put("directAccessGrantsEnabled", true));
        return realm.set("users", Answer.parse("""
                [{"username": "alice", "enabled": true, "email": "alice@example.com", "firstName": "Alice", "lastName": "Lee",
                  "realmRoles": ["default-roles-shop"], "credentials": [{"type": "password", "value": "secret"}]},
                 {"username": "service-account-storefront", "enabled": true, "serviceAccountClientId": "storefront",
                  "realmRoles": ["default-roles-shop", "admin"]}]"""));
    }

    private boolean realmIsUp() {
        try {
            return Http.at(port).get("/realms/shop").send().status() == 200;
        } catch (IllegalStateException notListening) {
            return false;
        }
    }

    private String token(String client, String grant, String kind) {
        return Http.at(port)
                .request("POST", "/realms/shop/protocol/openid-connect/token")
                .body(
                        "application/x-www-form-urlencoded",
                        (grant + "&client_secret=secret&client_id=" + client).getBytes(UTF_8))
                .send()
                .expect(200)
                .text(kind);
    }

    private static JsonNode claims(String token) {
        return Answer.parse(new String(Base64.getUrlDecoder().decode(token.split("\\.", 3)[1]), UTF_8));
    }
}
