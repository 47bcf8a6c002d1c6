package dev.curfew.shop.orders;

import dev.curfew.deadline.Jobs;
import dev.curfew.postgres.Database;
import dev.curfew.shop.ShopSettings;
import dev.curfew.shop.ShopSettings.Service;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Ends the orders that their callers have left pending, each under a deadline of its own. */
@Singleton
final class Settlement {
    private static final int BATCH = 64;
    /** A claim is only a delay of two seconds: if this replica dies or fails, any other takes the order next. */
    private static final String CLAIM = """
            UPDATE orders SET waiting_from = now() - $1::bigint * interval '1 ms' + interval '2 s'
            WHERE id = ANY (ARRAY(
                SELECT id FROM orders WHERE status = 'pending' AND waiting_from < now() - $1 * interval '1 ms'
                ORDER BY waiting_from LIMIT %s FOR UPDATE SKIP LOCKED))
            RETURNING %s, key_id""".formatted(BATCH, Order.COLUMNS);

    private static final String OLDEST =
            "SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 FROM orders WHERE status = 'pending'";

    private final Jobs jobs;
    private final Database db;
    private final Payments payments;
    private final Checkout checkout;
    private final ShopSettings settings;
    private volatile double oldestSeconds;

    private record Claim(Order order, UUID keyId) {}

    Settlement(Jobs jobs, Database db, Payments payments, Checkout checkout, ShopSettings settings) {
        this.jobs = jobs;
        this.db = db;
        this.payments = payments;
        this.checkout = checkout;
        this.settings = settings;
    }

    void start(@Observes StartupEvent start, MeterRegistry metrics) {
        // Settings may name these even in a process that does not serve orders.
        List.of("claim-orders", "settle-order", "watch-orders", "probe-payments")
                .forEach(jobs::declare);
        if (settings.services().contains(Service.ORDERS)) {
            Gauge.builder("curfew.orders.oldest.pending.seconds", () -> oldestSeconds)
                    .register(metrics);
            jobs.every(Duration.ofMillis(200), "probe-payments", payments::probeIfUnavailable);
            jobs.inBatches(Duration.ofSeconds(1), "claim-orders", this::settleBatch);
            jobs.every(
                    Duration.ofSeconds(2),
                    "watch-orders",
                    () -> db.one(OLDEST, Tuple.tuple(), row -> row.getDouble(0))
                            .invoke(seconds -> oldestSeconds = seconds));
        }
    }

    /** Goes straight on after a full batch, unless all of it failed. It does not wait long for a stuck order. */
    private Uni<Boolean> settleBatch() {
        Tuple giveUpAfter = Tuple.of(settings.giveUpAfter().toMillis());
        return db.list(CLAIM, giveUpAfter, row -> new Claim(Order.from(row), row.getUUID("key_id")))
                .chain(claims -> {
                    List<CompletableFuture<?>> runs = claims.stream()
                            .<CompletableFuture<?>>map(this::settle)
                            .toList();
                    return Uni.createFrom()
                            .completionStage(CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new))
                                    .completeOnTimeout(null, 250, TimeUnit.MILLISECONDS)
                                    .handle((done, failure) -> runs.size() == BATCH
                                            && !runs.stream().allMatch(CompletableFuture::isCompletedExceptionally)));
                });
    }

    private CompletableFuture<?> settle(Claim claim) {
        return jobs.run(
                        "settle-order",
                        () -> payments.voidUnlessCharged(claim.order().id())
                                .chain(status -> checkout.conclude(
                                        claim.keyId(), claim.order().with(status))))
                .toCompletableFuture();
    }
}
