package dev.curfew.shop.dev;

import dev.curfew.deadline.Jobs;
import dev.curfew.postgres.Database;
import dev.curfew.shop.ShopSettings;
import dev.curfew.shop.ShopSettings.Service;
import io.quarkus.arc.profile.IfBuildProfile;
import io.quarkus.runtime.StartupEvent;
import io.vertx.sqlclient.Tuple;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;

/** A few items, and an account for the customer whose token dev mode hands out. */
@Singleton
@IfBuildProfile("dev")
final class SampleData {
    private static final Map<Service, String> ROWS = Map.of(
            Service.ORDERS,
            """
            INSERT INTO items (id, name, description, price_cents, stock) VALUES
                ('lamp', 'Desk lamp', 'Switches itself off at ten', 2500, 1000),
                ('clock', 'Alarm clock', 'Rings once', 1800, 1000),
                ('hourglass', 'Hourglass', 'Three minutes of sand', 900, 1000)
            ON CONFLICT DO NOTHING""",
            Service.PAYMENTS,
            "INSERT INTO accounts (id, balance_cents) VALUES ('customer', 1000000) ON CONFLICT DO NOTHING");

    void load(@Observes StartupEvent start, Jobs jobs, Database db, ShopSettings settings) {
        for (Service service : settings.services()) {
            jobs.run("load-samples", () -> db.execute(ROWS.getOrDefault(service, ""), Tuple.tuple()))
                    .toCompletableFuture()
                    .join();
        }
    }
}
