package dev.curfew.bench;

import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Runs several builds of a sample side by side, each on databases of its own. The first has the extension. */
final class Stage implements AutoCloseable {
    private static final Map<String, String> FOLDERS =
            Map.of(Server.CURFEW, "target", Server.STOCK, "target/stock", Server.SHEDDING, "target/shedding");
    /** For work that only sleeps, the optimizing compiler would take more CPU than it saves. */
    private static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1");

    private final Rig rig;
    private final List<String> builds;
    private final List<String> flags;
    private final SlowPeer peer = new SlowPeer();
    private final List<Server> running = new ArrayList<>();
    private List<Server> fronts = List.of();

    Stage(Rig rig, List<String> builds, List<String> flags) {
        this.rig = rig;
        this.builds = builds;
        this.flags = flags;
    }

    static Stage besideStock(Rig rig) {
        return new Stage(rig, List.of(Server.CURFEW, Server.STOCK), QUICK_START);
    }

    /** Beside stock, unless the command line wants Curfew alone. */
    static Stage of(Rig rig) {
        return rig.options.peers ? besideStock(rig) : new Stage(rig, List.of(Server.CURFEW), QUICK_START);
    }

    /** Ends what ran before, and starts for each build a chain in which each service calls the next. */
    void start(Setup... chain) {
        stop();
        List<Server> first = new ArrayList<>();
        List<Service> services = new ArrayList<>();
        for (String build : builds) {
            int next = peer.port();
            for (int i = chain.length - 1; i >= 0; i--) {
                TestDatabase database = rig.postgres.newDatabase();
                rig.psql(database, "-f", "src/bench/sql/load.sql");
                Service service = service(build, chain[i], database, next).launch();
                services.add(service);
                running.add(new Server(build, service.port(), service.process(), database));
                next = service.port();
            }
            first.add(running.get(running.size() - 1));
        }
        services.forEach(Service::awaitReady);
        fronts = first;
    }

    /** The first service of each build's chain. */
    List<Server> fronts() {
        return fronts;
    }

    /** Loads the classes and opens connections, with an operation that no row needs to be new. */
    void warm(Resource resource, int size) {
        warm(resource.work("fourth", 10 * size), 60);
    }

    void warm(Workload workload, int perSecond) {
        awaitAnswer(workload);
        offer(new Traffic(workload, perSecond, 0, 1_000, 5_000));
    }

    /** A stock service answers this only once it has worked off its queue. */
    void awaitAnswer(Workload workload) {
        var one = new Traffic(workload, 1_000, 0, 1, 30_000);
        for (Outcome outcome : offer(one)) {
            if (outcome.goodShare(one) < 100) {
                throw new IllegalStateException(
                        outcome.server().name() + " answered " + workload.name() + " with " + outcome.statuses(one));
            }
        }
    }

    /** Every build meets the same arrivals at the same time. */
    List<Outcome> offer(Traffic... traffic) {
        List<CompletableFuture<Outcome>> outcomes = fronts.stream()
                .map(server ->
                        CompletableFuture.supplyAsync(() -> offer(server, traffic), task -> new Thread(task).start()))
                .toList();
        return outcomes.stream().map(CompletableFuture::join).toList();
    }

    /** For a load whose processes would together need more CPU than the machine has. */
    List<Outcome> offerInTurn(Traffic... traffic) {
        return fronts.stream().map(server -> offer(server, traffic)).toList();
    }

    private Outcome offer(Server server, Traffic... traffic) {
        try (Callers callers = rig.callers(server)) {
            return new Outcome(server, OpenLoop.run(callers, traffic));
        }
    }

    private Service service(String build, Setup setup, TestDatabase database, int next) {
        List<String> own = build.equals(Server.CURFEW) ? rig.options.jvmFlags : List.of();
        boolean collector = own.stream().anyMatch(flag -> flag.matches("-XX:\\+Use.*GC"));
        Service service = Service.plain(database)
                .app(Path.of("src/extension/samples", setup.sample(), FOLDERS.get(build), "quarkus-app"))
                .jvm(Shell.command("-Xms256m", "-Xmx256m", collector ? List.of() : "-XX:+UseSerialGC", flags, own)
                        .toArray(String[]::new))
                .set("quarkus.rest-client.next.url", "http://127.0.0.1:" + next);
        setup.settings().forEach(service::set);
        return service;
    }

    private void stop() {
        running.forEach(server -> server.process().close());
        String logs = running.stream()
                .filter(server -> server.name().equals(Server.CURFEW))
                .map(server -> server.process().log())
                .collect(Collectors.joining("\n"));
        if (!logs.isEmpty()) {
            Unchecked.run(() -> Files.writeString(Benchmark.OUT.resolve("sample.log"), logs));
        }
        running.clear();
    }

    @Override
    public void close() {
        stop();
        peer.close();
    }
}
