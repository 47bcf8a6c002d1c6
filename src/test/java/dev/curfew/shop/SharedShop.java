package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Orders and payments as two processes with a database each and a faulty network between, started once for all. */
abstract class SharedShop {
    static final int POOL = 4;
    static final Duration FOREVER = Duration.ofMinutes(5);
    static final TestDatabase ordersDb = Postgres.sharedDatabase();
    static final TestDatabase paymentsDb = Postgres.sharedDatabase();
    static final Service payments = Shop.patient(Shop.paymentsOn(paymentsDb));
    static final HttpProxy network = new HttpProxy(payments.port());
    static final Service orders = Shop.patient(Shop.ordersOn(ordersDb, network));
    static final Shop shop = new Shop(orders, ordersDb, payments, paymentsDb);

    static {
        Service.startAll(orders, payments);
        new Sale(shop).order().send().expect(201); // So that no short budget meets cold code.
        network.script();
    }

    final Sale sale = new Sale(shop);

    /** One test's failures must not open the breaker for the next or use up its retries, so successes follow them. */
    @AfterEach
    void repairTheNetwork() {
        if (!network.seen().isEmpty()) {
            network.script();
            var other = new Sale(shop);
            var call = other.customer.get(other.orderUntilFinal().expect(201).header("Location") + "?expand=payment");
            eventually()
                    .until(() -> atOnce(16, i -> call).stream()
                                    .noneMatch(order -> order.json().has("degraded"))
                            && orders.metric("curfew_downstream_retry_budget") >= 10);
        }
        network.script();
    }

    static List<Answer> atOnce(int times, IntFunction<Http.Request> request) {
        return IntStream.range(0, times).mapToObj(i -> request.apply(i).sendAsync()).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    /** Follows {@code next} to the end, and returns the ids on each page. */
    static List<List<String>> pages(Http caller, String path) {
        var pages = new ArrayList<List<String>>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = caller.get(path + cursor).send().expect(200).json();
            pages.add(page.findValuesAsText("id"));
            cursor = page.get("next").isNull()
                    ? null
                    : "&cursor=" + Http.encode(page.get("next").asText());
        }
        return pages;
    }

    static void assertInvalid(Answer answer, String named) {
        assertThat(answer.expect(400, "invalid-request").body())
                .containsIgnoringCase(named)
                .doesNotContain("Exception", "dev.curfew", "com.fasterxml");
    }

    static void assertReplays(Answer first, Answer again) {
        assertThat(again.expect(first.status()).body()).isEqualTo(first.body());
        assertThat(again.header("Location")).isEqualTo(first.header("Location"));
        assertThat(again.header("Content-Type")).isEqualTo(first.header("Content-Type"));
        assertThat(again.header("Idempotent-Replayed")).isEqualTo("true");
    }

    /** Waits for the first request that the network has seen since its rule was set. */
    static Exchange firstCall() {
        return eventually().until(network::seen, seen -> !seen.isEmpty()).get(0);
    }

    static Consumer<Exchange> refuse(int status, String... headers) {
        return call -> call.answer(status, "{}", headers);
    }

    /** Leaves the order pending: its charge is refused in a way that is not retried. Returns that charge. */
    static Exchange strand(Sale sale) {
        network.script(refuse(403));
        sale.order().send().expect(502, "downstream-rejected");
        return firstCall();
    }
}
