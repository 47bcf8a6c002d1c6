package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Isolated;

/** Sixteen idle connections to payments are forgotten by the network, and orders is not told. */
@Isolated("Its callers have short budgets")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StaleConnectionsIT {
    private static final int CONNECTIONS = 16;

    private final Service shop = Service.on(Postgres.sharedDatabase());
    private final HttpProxy payments = new HttpProxy(shop.port());
    private final TcpProxy network = new TcpProxy("127.0.0.1", payments.port());
    private final Customer customer;

    StaleConnectionsIT() {
        Path token = Scratch.file("token", "a-service-token-of-32-characters-or-more");
        customer = Checks.sells(shop.set("curfew.auth.service-tokens-file", token)
                .set("curfew.downstream.payments.token-file", token)
                .set("curfew.downstream.payments.url", "http://127.0.0.1:" + network.port())
                // As by default, the limit has room for one attempt that times out, but not for two.
                .set("curfew.deadline.p99", "2500ms")
                .set("curfew.downstream.payments.attempt-timeout", "4s")
                .start());
    }

    @AfterAll
    void stop() {
        shop.close();
        network.close();
        payments.close();
    }

    @Test
    void noOrderFailsWhenTheyAreReset() {
        goStale(TcpProxy.Link::reset);
        assertThat(inARow(8000)).containsOnly(201);
    }

    @Test
    void noOrderFailsWhenTheyAreSilent() {
        goStale(TcpProxy.Link::silence);
        assertThat(inARow(8000)).containsOnly(201);
    }

    @Test
    void norDoesOneOfAsManyThatComeAtOnce() {
        goStale(TcpProxy.Link::silence);
        assertThat(atOnce(CONNECTIONS).stream().map(answer -> answer.join().status()))
                .containsOnly(201);
    }

    @Test
    void ofCallersWithNoTimeForARetryOnlyTheFirstFails() {
        goStale(TcpProxy.Link::silence);
        eventually().pollDelay(Duration.ofSeconds(1)).until(() -> true); // They have to be idle for a while.
        assertThat(inARow(1500)).startsWith(504).containsOnlyOnce(504).containsOnly(504, 201);
    }

    /** The charges are held until all have come, so each has a connection. */
    private void goStale(Consumer<TcpProxy.Link> fate) {
        Set<TcpProxy.Link> pooled = ConcurrentHashMap.newKeySet();
        network.cut();
        network.rule((link, toServer, chunk) -> pooled.add(link));
        payments.rule(charge -> {
            if (payments.seen().size() == CONNECTIONS) {
                payments.seen().forEach(HttpProxy.Exchange::pass);
            } else if (payments.seen().size() > CONNECTIONS) {
                charge.pass();
            }
        });
        atOnce(CONNECTIONS).forEach(answer -> answer.join().expect(201));
        assertThat(pooled).hasSizeGreaterThanOrEqualTo(CONNECTIONS);
        network.rule((link, toServer, chunk) -> {
            if (pooled.contains(link)) {
                fate.accept(link);
            }
        });
    }

    private List<CompletableFuture<Answer>> atOnce(int count) {
        return Stream.generate(() -> customer.order().sendAsync()).limit(count).toList();
    }

    private List<Integer> inARow(int timeoutMs) {
        return Stream.generate(
                        () -> customer.order().timeoutMs(timeoutMs).send().status())
                .limit(CONNECTIONS)
                .toList();
    }
}
