package dev.curfew.samples.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.samples.DatabaseClientContract;
import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import org.junit.jupiter.api.Test;

class PoolIT extends DatabaseClientContract {
    @Override
    protected String client() {
        return "pool";
    }

    @Test
    void batchesCursorsIsolationListeningAndErrorsWorkAsInStock() {
        Http http = service.http();
        assertThat(http.request("POST", "/maintenance/batch-and-cursor")
                        .send()
                        .expect(200)
                        .json())
                .extracting(JsonNode::asText)
                .containsExactly("batch 1 serializable", "batch 2 serializable", "batch 3 serializable");
        assertThat(http.get("/maintenance/listen").send().body()).isEqualTo("hello");
        assertThat(http.get("/maintenance/own-timeout").send().body()).isEqualTo("57014");
        assertThat(http.request("POST", "/maintenance/failed-transaction")
                        .send()
                        .body())
                .isEqualTo("TransactionRollbackException");
    }

    @Test
    void aNamedReadReplicaStopsTooAndIdleConnectionsGoWhenTheSettingSays() {
        try (var primary = Postgres.embedded("fsync=off");
                var standby = primary.standby()) {
            TestDatabase replica = standby.superuser();
            try (var other = sample(db)
                    .set("quarkus.datasource.replica.reactive.url", replica.url())
                    .set("quarkus.datasource.replica.reactive.idle-timeout", "1s")
                    .set("quarkus.datasource.replica.username", replica.user())
                    .set("quarkus.datasource.replica.password", replica.password())
                    .start()) {
                assertThat(replica.backends("true")).as("opened on demand").isEmpty();
                other.http().get("/maintenance/replica?seconds=0").send().expect(200);
                try (Wire caller =
                        other.http().get("/maintenance/replica?seconds=90").open()) {
                    eventually().until(() -> replica.stalled() == 1);
                }
                eventually().until(() -> replica.backends("true").isEmpty());
                standby.stop();
                other.http().get("/maintenance/replica?seconds=0").send().expect(500);
                standby.start();
                other.http().get("/maintenance/replica?seconds=0").send().expect(200);
            }
        }
    }
}
