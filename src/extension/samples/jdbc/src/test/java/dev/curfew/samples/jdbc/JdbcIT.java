package dev.curfew.samples.jdbc;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.samples.DatabaseClientContract;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

class JdbcIT extends DatabaseClientContract {
    @Override
    protected String client() {
        return "jdbc";
    }

    @Test
    void aScheduledMethodHasALimitOnlyWithAP99OfItsOwn() {
        TestDatabase database = Postgres.sharedDatabase();
        try (var other = sample(database)
                .set("sweep.every", "1s")
                .set("curfew.deadline.p99", "100ms")
                .set("curfew.operations.maintenance-sweep.p99", "200ms")
                .start()) {
            eventually().until(() -> other.log().split("maintenance-sweep: deadline-exceeded", -1).length > 2);
            eventually()
                    .untilAsserted(() -> assertThat(database.column("SELECT DISTINCT name FROM note"))
                            .containsExactly("report 0"));
            assertThat(other.log()).doesNotContain(" ERROR ");
        }
    }

    @Test
    void eachConnectionThatIsNotEnlistedHasItsOwnTimeout() {
        try (var other = sample(db).start()) {
            String timeouts = other.http()
                    .get("/loose")
                    .timeoutMs(20_000)
                    .send()
                    .expect(200)
                    .body();
            assertThat(timeouts.split(" ", -1)).hasSize(2).doesNotContain("0");
        }
    }

    @Test
    void everyKindOfStatementWorksAndStopsWithItsCaller() {
        try (var other = sample(db).start()) {
            for (String kind : List.of("plain", "plain-batch", "prepared", "prepared-batch", "call")) {
                assertThat(other.http()
                                .get("/kinds/" + kind + "?seconds=0")
                                .send()
                                .expect(200)
                                .body())
                        .isEqualTo("1");
                var caller = other.http().get("/kinds/" + kind + "?seconds=90").open();
                eventually().until(() -> db.stalled() == 1);
                caller.close();
                eventually().until(() -> db.stalled() == 0);
            }
            assertThat(db.number("SELECT count(*) FROM note WHERE name = 'kind'"))
                    .isEqualTo(5);
        }
    }

    @Test
    void aWaiterInsideAgroalFreesItsThread() {
        try (var other = sample(db)
                .set("quarkus.datasource.jdbc.max-size", 1)
                .set("quarkus.datasource.jdbc.acquisition-timeout", "90s")
                .set("quarkus.thread-pool.max-threads", 2)
                .start()) {
            other.http().request("POST", "/jdbc/later?seconds=45").send().expect(204);
            eventually().until(() -> db.stalled() == 1);
            other.http().get("/jdbc/sleep?seconds=0").timeoutMs(500).send().expect(504, "deadline-exceeded");
            other.http()
                    .request("POST", "/jdbc/later?seconds=0")
                    .timeoutMs(10_000)
                    .send()
                    .expect(204);
        }
        db.terminate(db.backends("wait_event = 'PgSleep'"));
    }
}
