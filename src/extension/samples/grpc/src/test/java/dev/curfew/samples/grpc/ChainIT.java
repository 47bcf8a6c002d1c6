package dev.curfew.samples.grpc;

import static dev.curfew.testing.Patience.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.SleeperGrpc;
import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import io.grpc.ManagedChannelBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChainIT {
    private final TestDatabase db = Postgres.sharedDatabase();
    private final int separatePort = Scratch.port();

    private Service sample(boolean separateServer, boolean quarkusClient) {
        Service service = Service.plain(db).set("curfew.deadline.p99", "20s");
        return service.set("quarkus.grpc.server.use-separate-server", separateServer)
                .set("quarkus.grpc.server.host", "127.0.0.1")
                .set("quarkus.grpc.server.port", separatePort)
                .set("quarkus.grpc.clients.sleeper.port", separateServer ? separatePort : service.port())
                .set("quarkus.grpc.clients.sleeper.use-quarkus-grpc-client", quarkusClient);
    }

    @ParameterizedTest(name = "separate server {0}, Quarkus's client {1}")
    @CsvSource({"false, false", "false, true", "true, false"})
    void theBudgetAndAHangUpReachPostgres(boolean separateServer, boolean quarkusClient) {
        try (var service = sample(separateServer, quarkusClient).start()) {
            for (String kind : List.of("reactive", "blocking", "stream")) {
                String path = "/chain/" + kind + "?seconds=";
                assertThat(Long.parseLong(service.http()
                                .get(path + 0)
                                .timeoutMs(20_000)
                                .send()
                                .expect(200)
                                .body()))
                        .as(kind)
                        .isBetween(10_000L, 22_000L);
                try (Wire caller = service.http().get(path + 90).open()) {
                    eventually().until(() -> db.stalled() == 1);
                }
                eventually().alias(kind).until(() -> db.stalled() == 0);
                service.http().get(path + 90).timeoutMs(700).send().expect(504, "deadline-exceeded");
                eventually().until(() -> db.stalled() == 0);
            }
            assertThat(service.log()).doesNotContain(" ERROR ");
        }
    }

    @Test
    void aCallsClassReachesTheQueue() {
        try (var service = sample(false, false)
                .set("quarkus.datasource.reactive.max-size", 1)
                .start()) {
            Http.Request nap = service.http().get("/chain/reactive?seconds=0.5");
            Wire holder = service.http().get("/chain/reactive?seconds=90").open();
            eventually().until(() -> db.stalled() == 1);
            var lowered = service.http()
                    .get("/chain/reactive?seconds=90")
                    .header("X-Request-Criticality", "sheddable")
                    .sendAsync();
            eventually().until(() -> service.metric("curfew_queue_waiters") == 1);
            var normal = nap.sendAsync();
            eventually().until(() -> service.metric("curfew_queue_waiters") == 2);
            holder.close();

            normal.join().expect(200);
            assertThat(lowered).isNotDone();
        }
    }

    @Test
    void aMethodEndsAtItsLimitAndWithoutOneRunsToItsEnd() {
        try (var service = sample(false, false)
                .set("curfew.deadline.p99", "")
                .set("curfew.operations.sleeper-sleep.p99", "300ms")
                .start()) {
            var channel = ManagedChannelBuilder.forAddress("127.0.0.1", service.port())
                    .usePlaintext()
                    .build();
            var sleeper = SleeperGrpc.newBlockingStub(channel);
            Nap endless = Nap.newBuilder().setSeconds(90).build();
            assertThat(sleeper.withDeadlineAfter(30, TimeUnit.SECONDS)
                            .sleepBlocking(Nap.getDefaultInstance())
                            .getMillis())
                    .isZero();
            assertThatThrownBy(() -> sleeper.sleep(endless))
                    .hasMessageStartingWith("DEADLINE_EXCEEDED: deadline-exceeded");
            eventually().until(() -> db.stalled() == 0);
            assertThatThrownBy(
                            () -> sleeper.withDeadlineAfter(500, MILLISECONDS).sleepBlocking(endless))
                    .hasMessageStartingWith("DEADLINE_EXCEEDED");
            eventually().during(Duration.ofMillis(500)).until(() -> db.stalled() == 1);
            channel.shutdownNow();
        }
    }
}
