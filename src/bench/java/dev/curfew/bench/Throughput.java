package dev.curfew.bench;

import static dev.curfew.bench.Report.count;
import static dev.curfew.bench.Report.millis;
import static dev.curfew.bench.Report.number;
import static dev.curfew.bench.Report.times;
import static dev.curfew.bench.Server.CURFEW;
import static dev.curfew.bench.Server.GO;
import static dev.curfew.bench.Server.QUARKUS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Requests a second when all is well, beside the peers and beside pgbench. */
final class Throughput implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);
    private static final List<Workload> WORKLOADS = List.of(
            SHOP.getItem(), SHOP.oneConnection(), SHOP.spentBudget(), SHOP.charge(), SHOP.replay(), SHOP.createOrder());

    record Sample(Round round, double cpuMicros) {}

    record Runner(String row, String name, Supplier<Sample> measure, List<Sample> samples) {
        Runner(String row, String name, Supplier<Sample> measure) {
            this(row, name, measure, new ArrayList<>());
        }

        List<Round> rounds() {
            return samples.stream().map(Sample::round).toList();
        }
    }

    @Override
    public String name() {
        return "throughput";
    }

    @Override
    public List<String> rows() {
        return WORKLOADS.stream().map(Workload::name).toList();
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        Server unshared = rig.another(Server.UNSHARED, rig.postgres.newDatabase(), Rig.UNSHARED);
        rig.load(unshared, Rig.ITEMS, "shop");
        load(rig);
        Map<String, List<Runner>> rows = new LinkedHashMap<>();
        WORKLOADS.stream()
                .filter(workload -> chosen.contains(workload.name()))
                .forEach(workload -> rows.put(workload.name(), warmRunners(rig, unshared, workload)));
        load(rig); // Warm-ups differ in length, so the tables have grown apart.
        Health health = Health.watch(rig);
        rounds(rig, rows.values());
        List<Runner> runners = rows.values().stream().flatMap(List::stream).toList();
        tabulate("Throughput", runners, report);
        judge(runners, report);
        health.report(this, report);
        unshared.process().close();
    }

    /** Within each row the runners take turns. The order is shuffled, so that none always follows the same one's writes. */
    static void rounds(Rig rig, Collection<List<Runner>> rows) {
        var random = new Random(1);
        for (int round = 0; round < rig.options.rounds(3); round++) {
            for (List<Runner> row : rows) {
                var order = new ArrayList<>(row);
                Collections.shuffle(order, random);
                for (Runner runner : order) {
                    Sample sample = runner.measure().get();
                    runner.samples().add(sample);
                    Report.progress(
                            "%s, %s: %,.0f a second",
                            runner.name(), runner.row(), sample.round().rate());
                }
            }
        }
    }

    private static void load(Rig rig) {
        for (Server server : rig.servers) {
            rig.load(server, Rig.ITEMS, "shop");
            try (Callers callers = rig.callers(server)) {
                callers.prime(SHOP.replay());
            }
        }
    }

    /** In percent. Each round is set against the one next to it in time, since the machine's speed drifts. */
    static double percentMore(Runner one, Runner other, ToDoubleFunction<Round> figure) {
        return Round.median(
                IntStream.range(0, one.rounds().size()).boxed().toList(),
                round -> 100
                                * figure.applyAsDouble(one.rounds().get(round))
                                / figure.applyAsDouble(other.rounds().get(round))
                        - 100);
    }

    static Runner warm(Rig rig, String name, Server server, Workload workload) {
        return warm(rig, name, server, workload, workload.name().equals("one-connection") ? 1 : Wrk.CONNECTIONS);
    }

    static Runner warm(Rig rig, String name, Server server, Workload workload, int connections) {
        double seconds = rig.options.seconds(3);

        WarmUp.untilSteady(rig, server, workload.name(), burst -> rig.wrk.run(server, workload, burst));
        try (Callers callers = rig.callers(server)) {
            callers.check(workload);
        }
        return new Runner(workload.name(), name, () -> {
            double before = server.cpuSeconds();
            Round round = rig.wrk.run(server, workload, seconds, connections);
            return new Sample(round, (server.cpuSeconds() - before) * 1e6 / (round.rate() * Math.ceil(seconds)));
        });
    }

    private static List<Runner> warmRunners(Rig rig, Server unshared, Workload workload) {
        double seconds = rig.options.seconds(3);
        List<Runner> runners = new ArrayList<>();
        for (Server server : workload.name().equals("create-order") ? List.of(rig.curfew()) : rig.servers) {
            runners.add(warm(rig, server.name(), server, workload));
            if (server.name().equals(CURFEW) && workload.name().equals("get-item")) {
                runners.add(warm(rig, unshared.name(), unshared, workload));
            } else if (server.name().equals(QUARKUS) && workload.name().matches("get-item|one-connection")) {
                runners.add(warm(rig, "Quarkus, no timeout", server, Workloads.plain(workload)));
            }
        }
        Path script = Path.of("src/bench/sql/pgbench-" + workload.name() + ".sql");
        if (rig.options.peers && Files.exists(script)) {
            // Not in the database of the Curfew that it is set against, whose tables would outgrow the peers'.
            runners.add(new Runner(workload.name(), "pgbench", () -> pgbench(rig, unshared, script, seconds)));
        }
        return runners;
    }

    private static Sample pgbench(Rig rig, Server in, Path script, double seconds) {
        String output = Shell.run(
                rig.binaries.resolve("pgbench"),
                "-n",
                "-Mprepared",
                "-c" + Rig.POOL,
                "-T" + (int) Math.ceil(seconds),
                "-f",
                script,
                Server.url(in.database()));
        double rate = Double.parseDouble(Shell.find("tps = ([\\d.]+)", output));
        return new Sample(new Round(rate, Double.NaN, Double.NaN, 0), Double.NaN);
    }

    static void tabulate(String title, List<Runner> runners, Report report) {
        var table = report.table(
                title,
                "Work",
                "Service",
                "Answers a second",
                "Slowest to fastest round",
                "Median",
                "p99",
                "Service's CPU per answer",
                "Wrong");
        for (Runner runner : runners) {
            Round round = Round.of(runner.rounds());
            var rates = runner.rounds().stream().mapToDouble(Round::rate).summaryStatistics();
            table.row(
                    "`" + runner.row() + "`",
                    runner.name(),
                    count(round.rate()),
                    count(rates.getMin()) + " to " + count(rates.getMax()),
                    millis(round.p50Millis()),
                    millis(round.p99Millis()),
                    number(Round.median(runner.samples(), Sample::cpuMicros), 0, " µs"),
                    round.wrong());
        }
    }

    private static void judge(List<Runner> runners, Report report) {
        ToDoubleBiFunction<String, String> rates = (row, name) -> runners.stream()
                .filter(runner -> runner.row().equals(row) && runner.name().equals(name))
                .mapToDouble(runner -> Round.of(runner.rounds()).rate())
                .findAny()
                .orElse(Double.NaN);
        record Target(String row, double least, String of, double base) {}
        double fasterPeer =
                Math.max(rates.applyAsDouble("spent-budget", GO), rates.applyAsDouble("spent-budget", QUARKUS));
        for (Target target : List.of(
                new Target("charge", 2, GO, rates.applyAsDouble("charge", GO)),
                new Target("charge", 0.8, "pgbench", rates.applyAsDouble("charge", "pgbench")),
                new Target("get-item", 2, GO, rates.applyAsDouble("get-item", GO)),
                new Target("one-connection", 0.9, GO, rates.applyAsDouble("one-connection", GO)),
                new Target("spent-budget", 1, "the faster peer", fasterPeer),
                new Target("replay", 1.5, "Curfew's `charge`", rates.applyAsDouble("charge", CURFEW)),
                new Target("create-order", 0.28, "Curfew's `charge`", rates.applyAsDouble("charge", CURFEW)))) {
            double ratio = rates.applyAsDouble(target.row(), CURFEW) / target.base();
            String wanted = "at least " + times(target.least()) + " " + target.of();
            report.target("`" + target.row() + "`", wanted, ratio, times(ratio), ratio >= target.least());
        }
    }
}
