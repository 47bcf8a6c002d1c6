package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Child;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two replicas of orders and two of payments, with a PostgreSQL server for each pair, or three replicas of both behind
 * one PgBouncer in transaction mode. And all that can go wrong.
 */
final class ChaosCluster implements AutoCloseable {
    private static final int POOL = 6;
    private static final int SERVER_CONNECTIONS = 4;

    enum Fault {
        KILL,
        FREEZE,
        CRASH_POSTGRES,
        TERMINATE_BACKENDS,
        SILENT_NETWORK,
        CUT_NETWORK,
        PAYMENTS_DOWN,
        LOSSY_CALLS
    }

    /**
     * A server, its pooler if it has one, the network to that, and the replicas that use it. The first replica is never
     * killed.
     */
    private record Tier(
            Postgres server,
            TestDatabase database,
            Optional<PgBouncer> pooler,
            TcpProxy network,
            List<Service> replicas) {
        static Tier of(int count, Optional<String> pgBouncer, Function<TestDatabase, Service> replica) {
            var server = Postgres.embedded();
            TestDatabase database = server.newDatabase();
            Optional<PgBouncer> pooler =
                    pgBouncer.map(program -> PgBouncer.before(database, program, "transaction", SERVER_CONNECTIONS));
            var network = new TcpProxy(pooler.map(PgBouncer::database).orElse(database));
            return new Tier(
                    server,
                    database,
                    pooler,
                    network,
                    Stream.generate(() -> replica.apply(database.through(network.port()))
                                    .set("quarkus.datasource.reactive.max-size", POOL)
                                    .set("curfew.orders.give-up-after", "2s")
                                    // A cold process that shares its cores is slow, and would log that with a trace.
                                    .set("quarkus.vertx.max-event-loop-execute-time", "20s"))
                            .limit(count)
                            .toList());
        }
    }

    /** The ids of the requests that sent a charge. */
    final Set<String> reachedPayments = ConcurrentHashMap.newKeySet();

    private final Random calls;
    private final HttpProxy balancer = new HttpProxy(this::paymentsPort);
    private final Tier payments;
    private final Tier orders;
    private final Set<Service> restarting = ConcurrentHashMap.newKeySet();

    ChaosCluster(long seed, Optional<String> pgBouncer) {
        calls = new Random(seed);
        if (pgBouncer.isPresent()) {
            orders = Tier.of(
                    3,
                    pgBouncer,
                    database -> Shop.ordersOn(database, balancer)
                            .unset("curfew.services")
                            .set("curfew.auth.service-tokens-file", Scratch.file("tokens", Shop.SERVICE_TOKEN)));
            payments = orders;
        } else {
            payments = Tier.of(2, pgBouncer, Shop::paymentsOn);
            orders = Tier.of(2, pgBouncer, database -> Shop.ordersOn(database, balancer));
        }
        disturbCalls(0);
        Service.startAll(processes().toArray(Service[]::new));
    }

    List<Shop> replicas() {
        return IntStream.range(0, orders.replicas.size())
                .mapToObj(i ->
                        new Shop(orders.replicas.get(i), orders.database, payments.replicas.get(i), payments.database))
                .toList();
    }

    /** Causes the fault and repairs it. A killed replica is still starting when this returns. */
    void inflict(Fault fault, Random random) {
        Tier tier = random.nextBoolean() ? orders : payments;
        Child process = tier.replicas.get(random.nextInt(tier.replicas.size())).process();
        long millis = 200L + random.nextInt(1000);
        disturbCalls(3);
        switch (fault) {
            case KILL -> {
                Service victim = tier.replicas.get(1);
                restarting.add(victim);
                victim.close();
                victim.launch();
            }
            case FREEZE -> during(millis, () -> process.signal("STOP"), () -> process.signal("CONT"));
            case CRASH_POSTGRES -> during(millis / 4, afterRestarts(tier.server::crash), tier.server::start);
            case TERMINATE_BACKENDS ->
                afterRestarts(() -> tier.database.terminate(tier.database.backends("true")))
                        .run();
            case SILENT_NETWORK -> during(millis, afterRestarts(tier.network::blackHole), tier.network::repair);
            case CUT_NETWORK -> afterRestarts(tier.network::cut).run();
            case PAYMENTS_DOWN -> during(millis, () -> balancer.rule(Exchange::drop), () -> disturbCalls(3));
            case LOSSY_CALLS -> during(millis, () -> disturbCalls(40), () -> disturbCalls(3));
        }
    }

    /** Ends all faults, and waits until no order is pending and no statement, transaction or connection is left over. */
    void settle() {
        disturbCalls(0);
        awaitRestarts();
        eventually()
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> {
                    assertThat(orders.database.number("SELECT count(*) FROM orders WHERE status = 'pending'"))
                            .as("pending orders")
                            .isZero();
                    for (Tier tier : tiers()) {
                        tier.network.repair();
                        assertThat(tier.database.backends("true"))
                                .as("connections")
                                .hasSizeBetween(
                                        tier.pooler.isPresent() ? 1 : 2 * POOL,
                                        tier.pooler.isPresent() ? SERVER_CONNECTIONS : 2 * POOL)
                                .isEqualTo(tier.database.backends("state = 'idle'"));
                    }
                    processes()
                            .forEach(each -> assertThat(each.metric("curfew_db_connections", "state=\"idle\""))
                                    .isEqualTo(POOL));
                });
        orders.pooler.ifPresent(pooler -> assertThat(pooler.timeoutsOnServerConnections(SERVER_CONNECTIONS))
                .containsOnly("0"));
    }

    Stream<Service> processes() {
        return tiers().stream().flatMap(tier -> tier.replicas.stream());
    }

    private List<Tier> tiers() {
        return Stream.of(orders, payments).distinct().toList();
    }

    @Override
    public void close() {
        processes().forEach(Service::close);
        balancer.close();
        for (Tier tier : tiers()) {
            tier.network.close();
            tier.pooler.ifPresent(PgBouncer::close);
            tier.server.close();
        }
    }

    /** Loses, doubles, delays or refuses this share of the calls to payments. */
    private void disturbCalls(int percent) {
        List<Consumer<Exchange>> fates = List.of(
                Exchange::drop, Exchange::loseAnswer, Exchange::duplicate, call -> call.answer(503, "{}"), call -> {
                    call.drop();
                    call.deliverAfter(1L + calls.nextInt(4000));
                });
        balancer.rule(call -> {
            if (call.method().equals("POST")) {
                reachedPayments.add(call.header("X-Request-Id"));
            }
            if (calls.nextInt(100) < percent) {
                fates.get(calls.nextInt(fates.size())).accept(call);
            } else {
                call.pass();
            }
        });
    }

    private int paymentsPort() {
        Service chosen = payments.replicas.get(calls.nextInt(payments.replicas.size()));
        return (restarting.contains(chosen) ? payments.replicas.get(0) : chosen).port();
    }

    /** A process whose migration fails exits, as it should, so the database is left alone while one starts. */
    private Runnable afterRestarts(Runnable fault) {
        return () -> {
            awaitRestarts();
            fault.run();
        };
    }

    private void awaitRestarts() {
        restarting.forEach(Service::awaitReady);
        restarting.clear();
    }

    private static void during(long millis, Runnable fault, Runnable repair) {
        fault.run();
        ChaosLoad.pause(millis);
        repair.run();
    }
}
