package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Wire;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.io.EOFException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Callers that hold on to memory. The service has 128 MiB, and exits if that runs out. */
class SmallHeapIT extends SharedShop {
    private final List<Wire> wires = new ArrayList<>();

    @AfterEach
    void hangUp() {
        wires.forEach(Wire::close);
    }

    /** The service may close a connection while it is being written to. */
    private void hold(int connections, String bytes) {
        for (int i = 0; i < connections; i++) {
            var wire = new Wire(orders.port());
            wires.add(wire);
            var unused = catchThrowable(() -> wire.write(bytes));
        }
    }

    private Answer sendLongBody() {
        try (Wire wire = sale.customer.post("/orders", " ".repeat(65_000)).open()) {
            return wire.answer();
        }
    }

    @Test
    void unfinishedHeadersAreCutOffAndOthersAreServed() {
        try (Wire kept = sale.customer.get("/items/" + sale.item).open()) {
            kept.answer().expect(200);
            hold(5000, "GET /items HTTP/1.1\r\nHost: localhost\r\nX-Long: " + "x".repeat(19_000));

            sale.order().send().expect(201);
            assertThatThrownBy(wires.get(4999)::answer).hasRootCauseInstanceOf(EOFException.class);
            kept.write("GET /items HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    .answer()
                    .expect(401);
        }
    }

    @Test
    void unfinishedBodiesAreRefusedAndOthersAreServed() {
        hold(
                3000,
                "POST /orders HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: 65000\r\n\r\n%s"
                        .formatted(sale.customer.token(), " ".repeat(64_000)));

        // They are not read in the order in which they came, so a further body shows that the room is gone.
        Answer refused = eventually().until(this::sendLongBody, answer -> answer.status() == 503);
        assertThat(refused.expect(503, "overloaded").text("reason")).isIn("memory", "cpu");
        eventually().until(() -> sale.order().send().status() == 201);
    }

    @Test
    void fullPagesOfLongItemsThatNobodyReadsDoNotFillTheHeap() {
        ordersDb.execute("""
                INSERT INTO items (id, name, description, price_cents, stock)
                SELECT ? || n, ?, repeat('語', 4000), 1, 0 FROM generate_series(1, 100) n""", sale.key, sale.key);
        String path = "/items?limit=100&q=" + sale.key;
        Vertx vertx = Vertx.vertx();
        try {
            HttpClient deaf = vertx.createHttpClient(new HttpClientOptions()
                    .setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false));
            double before = searches();
            for (int i = 0; i < 250; i++) {
                deaf.request(HttpMethod.GET, orders.port(), "127.0.0.1", path)
                        .onSuccess(request -> request.exceptionHandler(cut -> {})
                                .putHeader("Authorization", "Bearer " + sale.customer.token())
                                .send()
                                .onSuccess(answer ->
                                        answer.exceptionHandler(cut -> {}).pause()));
            }
            eventually().atMost(Duration.ofSeconds(60)).until(() -> searches() >= before + 250);

            sale.order().send().expect(201);
            assertThat(pages(sale.customer, path))
                    .hasSizeGreaterThan(1)
                    .flatExtracting(ids -> ids)
                    .hasSize(100)
                    .doesNotHaveDuplicates();
        } finally {
            vertx.close().toCompletionStage().toCompletableFuture().join();
            ordersDb.execute("DELETE FROM items WHERE name = ?", sale.key);
        }
    }

    private static double searches() {
        return orders.metric("curfew_requests_seconds_count", "operation=\"search-items\"");
    }
}
