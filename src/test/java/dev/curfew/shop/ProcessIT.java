package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One process, in a locale with digits of its own, from its start to its end. */
@Tag("slow")
class ProcessIT {
    private final TestDatabase database = Postgres.sharedDatabase();

    @Test
    void itWorksInPersianAndItsLastRequestGetsA503() {
        try (var service = Shop.patient(Service.on(database))
                .set("user.language", "fa")
                .set("user.country", "IR")
                .set("quarkus.shutdown.delay", "0s")
                .set("quarkus.shutdown.timeout", "2s")
                .start()) {
            var sale = new Sale(Shop.inOneProcess(service, database));
            sale.order().send().expect(201);
            try (var lock = database.hold("LOCK items")) {
                var answer = sale.order(1, "last").sendAsync();
                eventually().until(() -> database.stalled() == 1);
                service.process().signal("TERM");
                assertThat(answer.join().expect(503, "shutting-down").text("outcome"))
                        .isEqualTo("unknown");
                service.process().awaitExit();
                eventually().until(() -> database.stalled() == 0);
            }
            assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
            assertThat(service.log()).doesNotContain("internal-error");
        }
    }

    @Test
    void everyFailedStartSaysWhy() {
        for (int i = 0; i < Integer.getInteger("failed.starts", 2); i++) {
            assertThat(Service.on(database)
                            .set("quarkus.datasource.password", "wrong")
                            .failedStart())
                    .contains("password authentication failed");
            assertThat(Service.on(database.through(Scratch.port())).failedStart())
                    .contains("refused");
        }
    }
}
