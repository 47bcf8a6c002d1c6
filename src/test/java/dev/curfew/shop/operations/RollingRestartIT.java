package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Programs;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RollingRestartIT {
    private final TestDatabase database = Postgres.sharedDatabase();
    private final Path token = Scratch.file("token", Cluster.SERVICE_TOKEN);
    private final int front = Scratch.port();

    @Test
    void noRequestFailsThoughNobodyRetries() {
        String haproxy = Programs.require("haproxy");
        try (var first = replica();
                var second = replica()) {
            Service.startAll(first, second);
            try (var proxy = Child.start(haproxy, "-db", "-f", configuration(first, second))) {
                proxy.await(() -> proxy.log().contains("succeeded"));
                var customer = Customer.funded(Http.at(front), Http.at(front));
                String paid = "SELECT count(*) FROM orders WHERE status = 'paid'";
                long paidBefore = database.number(paid);
                var logs = new StringBuilder();
                var load = new Load(4, customer::order);
                try (load) {
                    for (Service replica : List.of(first, second)) {
                        awaitTraffic(replica);
                        replica.process().signal("TERM");
                        replica.process().awaitExit();
                        logs.append(replica.log());
                        awaitTraffic(replica.start());
                    }
                }
                assertThat(load.results()).as(proxy.log()).containsOnlyKeys("201");
                assertThat(database.number(paid) - paidBefore)
                        .isEqualTo((long) load.results().get("201"));
                assertThat(logs).doesNotContain("\"level\":\"ERROR\"");
            }
        }
    }

    /** Serves both halves, and calls payments through the proxy, so that both hops see the restart. */
    private Service replica() {
        return Service.on(database)
                .set("curfew.auth.service-tokens-file", token)
                .set("curfew.downstream.payments.url", "http://127.0.0.1:" + front)
                .set("curfew.downstream.payments.token-file", token)
                .set("curfew.downstream.payments.max-attempts", 1)
                // A cold process on a busy machine is slow, and slowness is not what this test looks for.
                .set("curfew.downstream.payments.attempt-timeout", "8s")
                .set("curfew.downstream.payments.connect-timeout", "8s")
                .set("curfew.downstream.payments.write-timeout", "8s")
                .set("curfew.downstream.payments.read-timeout", "8s")
                .set("curfew.deadline.p99", "3s");
    }

    private static void awaitTraffic(Service replica) {
        eventually().until(() -> replica.metric("curfew_requests_seconds_count", "operation=\"create-order\"") >= 20);
    }

    private String configuration(Service a, Service b) {
        return Scratch.file(
                        "haproxy.cfg", """
                global
                  log stdout format raw daemon
                listen curfew
                  bind 127.0.0.1:%d
                  mode http
                  log global
                  option httplog
                  option dontlog-normal
                  option log-health-checks
                  retries 0
                  timeout connect 5s
                  timeout check 5s
                  timeout client 30s
                  timeout server 30s
                  option httpchk GET /q/health/ready
                  default-server check inter 500ms fall 1 rise 1
                  server a 127.0.0.1:%d port %d
                  server b 127.0.0.1:%d port %d
                """.formatted(front, a.port(), a.managementPort(), b.port(), b.managementPort()))
                .toString();
    }
}
