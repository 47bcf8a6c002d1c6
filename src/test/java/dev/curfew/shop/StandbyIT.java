package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Payments' database gets a synchronous standby while it runs, which then stops answering. */
@Tag("slow")
class StandbyIT {
    private static final String WAITING = "wait_event = 'SyncRep'";

    @AutoClose
    private final Postgres primary = Postgres.embedded("fsync=off");

    private final TestDatabase database = primary.newDatabase();

    @AutoClose
    private final Postgres standby = primary.standby();

    @Test
    void noOrderIsPaidWithAChargeThatTheStandbyLacks() {
        TestDatabase ordersDb = Postgres.sharedDatabase();
        try (var payments = Shop.patient(Shop.paymentsOn(database));
                var network = new HttpProxy(payments.port());
                var orders = Shop.ordersOn(ordersDb, network)) {
            Service.startAll(orders, payments);
            var shop = new Shop(orders, ordersDb, payments, database);
            Customer.insist(shop.putItem("warm", 1, 1));
            var sale = new Sale(shop);
            var other = new Sale(shop);
            primary.reconfigure("synchronous_standby_names", "*");
            eventually()
                    .pollDelay(Duration.ofSeconds(5))
                    .until(() -> other.orderUntilFinal().status() == 201);

            try (var lock = database.hold("SELECT FROM accounts WHERE id = ? FOR UPDATE", other.account)) {
                try (Wire caller = shop.deposit(other.account, 1, "uncommitted").open()) {
                    eventually().until(() -> database.stalled() == 1);
                }
                eventually().until(() -> database.stalled() == 0);
                standby.stop();
            }
            for (int tries = 0; tries < 3; tries++) {
                assertThat(sale.order().send().status()).isIn(503, 504);
            }
            assertThat(database.backends(WAITING)).hasSize(1);

            // Further commits would each tie up a backend for good.
            eventually()
                    .until(() -> shop.deposit(Shop.unique("account"), 1, Shop.unique("key"))
                            .timeoutMs(1000)
                            .send()
                            .text("code")
                            .equals("database-unavailable"));
            eventually()
                    .until(() -> shop.paymentsAdmin()
                                    .get("/accounts/" + other.account)
                                    .timeoutMs(1000)
                                    .send()
                                    .status()
                            == 200);

            primary.crash();
            standby.start();
            standby.superuser().execute("SELECT pg_promote()");
            assertThat(database.through(standby.port())
                            .column("SELECT reference FROM charges WHERE status = 'captured'"))
                    .hasSize(1)
                    .isEqualTo(ordersDb.column("SELECT id FROM orders WHERE status = 'paid'"));
        }
    }

    /** With its only connection busy, the service has not heard of the standby when the caller leaves. */
    @Test
    void aCommitThatWasSentBeforeTheStandbyWasKnownIsNotCancelledEither() {
        try (var service = Shop.patient(Service.on(database))
                .set("quarkus.datasource.reactive.max-size", 1)
                .start()) {
            var shop = Shop.inOneProcess(service, database);
            var sale = new Sale(shop);
            standby.stop();
            Wire caller;
            try (var lock = database.hold("SELECT FROM accounts FOR UPDATE")) {
                caller = shop.deposit(sale.account, 5, sale.key).open();
                eventually().until(() -> database.stalled() == 1);
                primary.reconfigure("synchronous_standby_names", "*");
                eventually().pollDelay(Duration.ofSeconds(5)).until(() -> database.stalled() == 1);
            }
            eventually().until(() -> database.backends(WAITING).size() == 1);
            caller.close();
            eventually()
                    .during(Duration.ofSeconds(1))
                    .until(() -> database.backends(WAITING).size() == 1
                            && sale.books().balance() == 1000);
        }
    }
}
