package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.ChaosCluster.Fault;
import dev.curfew.testing.Child;
import dev.curfew.testing.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Load and faults from one seed, then every invariant. The seed fixes the choices, but not how they interleave.
 * {@code -Dchaos.rounds=25} makes it a long run, which also checks that the processes do not grow.
 */
public final class ChaosRun implements AutoCloseable {
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int ROUNDS = Integer.getInteger("chaos.rounds", 1);
    private static final int REQUESTS_PER_FAULT = ROUNDS == 1 ? 300 : 1000;

    private record Footprint(long heapKib, long threads, long files) {
        static Footprint of(Service service) {
            Child.run(List.of(
                    System.getProperty("java.home") + "/bin/jcmd",
                    Long.toString(service.process().pid()),
                    "GC.run"));
            return new Footprint(
                    (long) service.metric("jvm_gc_live_data_size_bytes") / 1024,
                    (long) service.metric("jvm_threads_live_threads"),
                    (long) service.metric("process_files_open_files"));
        }
    }

    private final ChaosCluster cluster;

    private final Shop shop;
    private final ChaosLoad load;
    private final Random random = new Random(SEED);

    /** Takes the PgBouncer program to run behind, if any. */
    public ChaosRun(Optional<String> pgBouncer) {
        cluster = new ChaosCluster(SEED, pgBouncer);
        shop = cluster.replicas().get(0);
        load = new ChaosLoad(cluster.replicas());
    }

    @Override
    public void close() {
        cluster.close();
    }

    public void assertNothingIsLostOrLeaked() throws Exception {
        ChaosLoad.STOCK.forEach((item, stock) -> eventually()
                .until(() -> shop.putItem(item, ChaosLoad.PRICE, stock).send().status() < 300));
        if (ROUNDS == 1) {
            run(1);
        } else {
            int warmUp = Math.max(1, ROUNDS / 5);
            run(warmUp);
            var before = footprints();
            run(ROUNDS - warmUp);
            var after = footprints();
            IntStream.range(0, before.size()).forEach(i -> assertFlat(before.get(i), after.get(i)));
        }

        Map<String, String> violations = ChaosChecker.violations(shop, load, cluster.reachedPayments);
        var states =
                shop.ordersDb().column("SELECT status || '=' || count(*) FROM orders GROUP BY status ORDER BY status");
        var answers = load.writes.stream()
                .flatMap(write -> write.tries().stream())
                .collect(Collectors.groupingBy(ChaosLoad.Try::status, Collectors.counting()));
        System.out.printf(
                "Seed %d: %d requests, %d faults, answers to writes %s, orders %s, %d kinds of violation%n",
                SEED, load.requests.get(), ROUNDS * Fault.values().length, answers, states, violations.size());
        assertThat(violations.values()).as("the first violation of each kind").isEmpty();
        assertThat(states).anyMatch(state -> state.startsWith("paid"));
        assertThat(cluster.processes().flatMap(each -> each.logRecords().stream()))
                .filteredOn(line -> line.has("exception") || line.has("stackTrace"))
                // Vert.x drops, with a trace, a connection that comes in the instant in which its server starts.
                .filteredOn(line -> !line.toString().contains("TCPServerBase"))
                .as("stack traces")
                .isEmpty();
    }

    /** Each round has every kind of fault once, in a new order. */
    private void run(int rounds) throws Exception {
        var running = new AtomicBoolean(true);
        var threads = Executors.newCachedThreadPool();
        var callers = random.longs(ChaosLoad.CALLERS)
                .mapToObj(Random::new)
                .map(own -> threads.submit(() -> {
                    while (running.get()) {
                        load.act(own);
                    }
                }))
                .toList();
        try {
            for (int round = 0; round < rounds; round++) {
                var faults = new ArrayList<>(List.of(Fault.values()));
                Collections.shuffle(faults, random);
                for (Fault fault : faults) {
                    int enough = load.requests.get() + REQUESTS_PER_FAULT;
                    cluster.inflict(fault, random);
                    int paid = load.paid.get();
                    // Requests fail fast in an outage, so the count alone would let one fault hide behind the last.
                    eventually()
                            .alias("service after " + fault)
                            .atMost(Duration.ofSeconds(60))
                            .until(() -> load.requests.get() >= enough && load.paid.get() > paid + 10);
                }
            }
        } finally {
            running.set(false);
            threads.shutdown();
        }
        for (var caller : callers) {
            caller.get();
        }
        cluster.settle();
    }

    private List<Footprint> footprints() {
        var footprints = List.of(Footprint.of(shop.orders()), Footprint.of(shop.payments()));
        System.out.printf(
                "After %d requests: orders %s, payments %s%n",
                load.requests.get(), footprints.get(0), footprints.get(1));
        return footprints;
    }

    /** The slack is for pools, which keep as many threads and connections as their busiest moment needed. */
    private static void assertFlat(Footprint before, Footprint after) {
        assertThat(after.heapKib()).as("heap after GC, KiB").isBetween(1L, before.heapKib() + 6 * 1024);
        assertThat(after.threads()).as("threads").isBetween(1L, before.threads() + 8);
        assertThat(after.files()).as("file descriptors").isBetween(1L, before.files() + 2 * ChaosLoad.CALLERS);
    }
}
