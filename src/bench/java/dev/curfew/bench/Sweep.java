package dev.curfew.bench;

import static dev.curfew.bench.Report.count;
import static dev.curfew.bench.Report.millis;
import static dev.curfew.bench.Report.times;
import static io.vertx.core.http.HttpVersion.HTTP_1_1;
import static io.vertx.core.http.HttpVersion.HTTP_2;

import io.vertx.core.http.HttpVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every endpoint of Curfew, over both protocols, on little data and on much. */
final class Sweep implements Section {
    private static final int SMALL = 1_000;
    private static final int LARGE = 1_000_000;
    private static final List<HttpVersion> PROTOCOLS = List.of(HTTP_1_1, HTTP_2);

    private record Cell(String row, HttpVersion protocol, int size) {}

    private final Map<Cell, List<Round>> rounds = new HashMap<>();

    @Override
    public String name() {
        return "sweep";
    }

    @Override
    public List<String> rows() {
        return Mix.of(SMALL, "", "").all().stream().map(Workload::name).toList();
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        // Large first: whatever the JIT compiler still gains then counts against the large size.
        Report.progress("loading %,d rows", LARGE);
        Mix large = Mix.load(rig, LARGE);
        List<Workload> warmUp = among(large.all(), chosen);
        for (HttpVersion protocol : PROTOCOLS) {
            try (var callers = new Callers(rig.curfew(), rig.tokens, protocol)) {
                WarmUp.untilSteady(
                        rig, rig.curfew(), protocol.alpnName(), burst -> ClosedLoop.run(callers, warmUp, burst));
            }
        }
        Health health = Health.watch(rig);
        measureAll(rig, large, LARGE, chosen);
        measureAll(rig, Mix.load(rig, SMALL), SMALL, chosen);
        tabulate(chosen, report);
        health.report(this, report);
    }

    private static List<Workload> among(List<Workload> workloads, List<String> chosen) {
        return workloads.stream()
                .filter(workload -> chosen.contains(workload.name()))
                .toList();
    }

    private void measureAll(Rig rig, Mix mix, int size, List<String> chosen) {
        for (Workload workload : among(mix.all(), chosen)) {
            for (int round = 0; round < rig.options.rounds(1); round++) {
                for (HttpVersion protocol : PROTOCOLS) {
                    measure(rig, workload, new Cell(workload.name(), protocol, size));
                    if (size == SMALL && mix.writes().contains(workload)) {
                        rig.load(rig.curfew(), size, "shop", "history");
                    }
                }
            }
        }
    }

    private void measure(Rig rig, Workload workload, Cell cell) {
        try (var callers = new Callers(rig.curfew(), rig.tokens, cell.protocol())) {
            // Opens the connections, and lets the backends plan for the new data.
            ClosedLoop.run(callers, List.of(workload), 0.1);
            Round round = ClosedLoop.run(callers, List.of(workload), rig.options.seconds(1));
            rounds.computeIfAbsent(cell, first -> new ArrayList<>()).add(round);
            Report.progress(
                    "%s, %s, %,d rows: %,.0f a second",
                    cell.row(), cell.protocol().alpnName(), cell.size(), round.rate());
        }
    }

    private void tabulate(List<String> chosen, Report report) {
        var table = report.table(
                "Every endpoint, in answers a second (p99)",
                "Work",
                "HTTP/1.1, 1,000 rows",
                "HTTP/1.1, 1,000,000 rows",
                "HTTP/2, 1,000 rows",
                "HTTP/2, 1,000,000 rows",
                "Slowdown",
                "Wrong");
        double worst = Double.NaN;
        String worstRow = "";
        for (String row : chosen) {
            List<Round> cells = PROTOCOLS.stream()
                    .flatMap(protocol -> Stream.of(new Cell(row, protocol, SMALL), new Cell(row, protocol, LARGE)))
                    .map(cell -> Round.of(rounds.get(cell)))
                    .toList();
            double slowdown = (cells.get(0).rate() + cells.get(2).rate())
                    / (cells.get(1).rate() + cells.get(3).rate());
            table.row(
                    "`" + row + "`",
                    cells.stream()
                            .map(cell -> count(cell.rate()) + " (" + millis(cell.p99Millis()) + ")")
                            .toList(),
                    times(slowdown),
                    Round.of(cells).wrong());
            if (!row.startsWith("search") && (Double.isNaN(worst) || slowdown > worst)) {
                worst = slowdown;
                worstRow = row;
            }
        }
        report.target(
                "Worst slowdown at 1,000,000 rows, search aside",
                "at most 2.00×",
                worst,
                times(worst) + ", `" + worstRow + "`",
                worst <= 2);
    }
}
