package dev.curfew.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Cuts;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shop's writes, cut at every point. */
@QuarkusTest
@TestProfile(CutsTest.LongLimits.class)
@Tag("slow")
class CutsTest {
    public static class LongLimits implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of("curfew.deadline.p99", "10s", "curfew.downstream.payments.attempt-timeout", "20s");
        }
    }

    @Inject
    TestDatabase db;

    @TestHTTPResource
    URI base;

    private Http as(String role) throws IOException {
        return Http.at(base.getPort())
                .as(Files.readString(Path.of("../target/test-keys/env"))
                        .replaceFirst("(?s).*" + role + "_TOKEN=(\\S+).*", "$1"));
    }

    private long balance() {
        return db.number("SELECT balance_cents FROM accounts WHERE id = 'customer'");
    }

    private void cut(Function<String, Http.Request> request, long change) {
        var expected = new AtomicLong(balance());
        Cuts.everywhere(
                key -> request.apply(key).key(key).send().status(),
                key -> assertThat(balance()).isEqualTo(expected.addAndGet(change)));
    }

    @Test
    void eachWriteMovesItsMoneyOnce() throws IOException {
        Http admin = as("ADMIN");
        Http service = as("SERVICE");
        Http customer = as("CUSTOMER");
        admin.post("/accounts/customer/deposits", Map.of("amountCents", 1_000_000))
                .key("opening")
                .send()
                .expect(201);
        admin.put("/items/cut", Map.of("name", "Cut", "priceCents", 7, "stock", 10_000))
                .send()
                .expect(201);

        for (int run = 0; run < Integer.getInteger("cuts.runs", 2); run++) {
            cut(key -> admin.post("/accounts/customer/deposits", Map.of("amountCents", 5)), 5);
            cut(
                    key -> service.post(
                            "/charges", Map.of("reference", key, "accountId", "customer", "amountCents", 3)),
                    -3);
            cut(key -> customer.post("/orders", Map.of("itemId", "cut", "qty", 1)), -7);
        }
        assertThat(db.number("SELECT 10000 - stock FROM items WHERE id = 'cut'"))
                .isEqualTo(db.number("SELECT count(*) FROM orders WHERE item_id = 'cut' AND status = 'paid'"));
    }
}
