package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.Child;
import dev.curfew.testing.TestDatabase;
import io.vertx.core.http.HttpVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/**
 * Goodput when the CPU is what runs out. The service gets about a tenth of one core, so that the driver can outrun it.
 * Capacity is what Curfew answers there in a closed loop, and every build is offered the same multiples of that.
 */
final class Saturation implements Section {
    private static final String SHOP_PAGE = "shop-page";
    private static final int NICENESS = 10;
    private static final int QUOTA_PERIOD = 100;
    private static final int QUOTA = 12;
    private static final double MOST_WARM_UP_SECONDS = 24;
    /** Left out of the figures: the callers begin with no connection at all. */
    private static final int RAMP = 2_000;

    /** Without a quota, the service shares its core with a spinning process that outranks it. */
    private record Row(String name, Workload workload, HttpVersion protocol, boolean quota) {}

    /** The least goodput, in percent of capacity, at a multiple of capacity. */
    private record Aim(double load, double goodput) {}

    private static final List<Aim> AIMS = List.of(new Aim(0.5, 49.95), new Aim(1.3, 70), new Aim(2, 50));
    private static final List<Row> ROWS = List.of(
            new Row("page-http1", Items.PAGE, HttpVersion.HTTP_1_1, false),
            new Row("page-http2", Items.PAGE, HttpVersion.HTTP_2, false),
            new Row("write-http1", Items.WRITE, HttpVersion.HTTP_1_1, false),
            new Row("write-http2", Items.WRITE, HttpVersion.HTTP_2, false),
            new Row("page-quota", Items.PAGE, HttpVersion.HTTP_1_1, true),
            new Row(
                    SHOP_PAGE,
                    new Workload("page", Rig.CALLERS, 200, "\"priceCents\"", n -> Request.get(n, "/items?limit=20")),
                    HttpVersion.HTTP_1_1,
                    false));

    /** For each aim, the goodput of every round, in percent of capacity. */
    private record Result(double capacity, Map<Aim, List<Double>> rounds) {
        double percentile(int percent, Aim aim) {
            return Round.percentile(percent, rounds.get(aim), goodput -> goodput);
        }
    }

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public List<String> rows() {
        return ROWS.stream().map(Row::name).toList();
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return chosen.contains(SHOP_PAGE);
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        for (Row row : ROWS.stream().filter(row -> chosen.contains(row.name())).toList()) {
            boolean shop = row.name().equals(SHOP_PAGE);
            Result ours = shop ? ofShop(rig, row) : ofSample(rig, Server.CURFEW, row, 0);
            tabulate(row, Server.CURFEW, ours, report);
            judge(row, ours, report);
            if (rig.options.peers && !shop) {
                Result theirs = ofSample(rig, Server.SHEDDING, row, ours.capacity());
                tabulate(row, Server.SHEDDING, theirs, report);
                compare(row, ours, theirs, report);
            }
        }
    }

    private static Result ofShop(Rig rig, Row row) {
        rig.load(rig.curfew(), Rig.ITEMS, "shop");
        Result result = measure(rig, rig.curfew(), row, 0);
        rig.restartCurfew(Map.of());
        return result;
    }

    private static Result ofSample(Rig rig, String build, Row row, double capacity) {
        try (var stage = new Stage(rig, List.of(build), List.of())) {
            stage.start(Setup.pools(Rig.POOL));
            stage.awaitAnswer(row.workload());
            return measure(rig, stage.fronts().get(0), row, capacity);
        }
    }

    /** A capacity of zero is not known yet. */
    private static Result measure(Rig rig, Server server, Row row, double knownCapacity) {
        warmUp(rig, server, row);
        // Backends that wake on the service's core make its answers a tenth dearer, and they do so only at times.
        rig.keepDatabaseTo("0-" + Math.max(0, Rig.LAST_CORE - 1));
        try (var scarcity = starve(server, row);
                var polling = Callers.pollingOnly()) {
            double capacity = knownCapacity > 0 ? knownCapacity : capacity(rig, server, row);
            Map<Aim, List<Double>> rounds = new HashMap<>();
            for (Aim aim : AIMS) {
                rounds.put(
                        aim,
                        Stream.generate(() -> goodput(rig, server, row, capacity, aim.load()))
                                .limit(aim.load() < 1 ? 1 : rig.options.rounds(3))
                                .toList());
            }
            return new Result(capacity, rounds);
        } finally {
            rig.keepDatabaseTo("0-" + Rig.LAST_CORE);
        }
    }

    private static void warmUp(Rig rig, Server server, Row row) {
        double most = Math.min(MOST_WARM_UP_SECONDS, rig.options.warmUpSeconds);
        DoubleFunction<Round> burst = seconds -> closedLoop(rig, server, row, seconds);
        WarmUp.untilSteady(server, row.name(), most * 2 / 3, burst);
        // Refusals, hang-ups and new connections run other code, in the driver too.
        try (var pauses = Pauses.of(List.of(server), 150, 200)) {
            offer(rig, server, row, new Traffic(row.workload(), 2_000, 0, 3_000, 150));
        }
        WarmUp.untilSteady(server, row.name(), most / 3, burst);
    }

    private static TestDatabase.Hold starve(Server server, Row row) {
        server.starve(row.quota() ? 0 : NICENESS);
        return row.quota()
                ? Pauses.of(List.of(server), QUOTA_PERIOD - QUOTA, QUOTA_PERIOD)
                : Child.start("taskset", "-c", "" + Rig.LAST_CORE, "sh", "-c", "while :; do :; done")::close;
    }

    /** The best of three rounds: code that is being compiled again costs more. */
    private static double capacity(Rig rig, Server server, Row row) {
        double best = Stream.generate(() -> closedLoop(rig, server, row, 2))
                .limit(3)
                .mapToDouble(Round::rate)
                .max()
                .orElseThrow();
        if (best == 0) {
            throw new IllegalStateException(server.name() + " answered no " + row.name() + " rightly");
        }
        Report.progress("cpu/%s: a capacity of %,.0f a second", row.name(), best);
        return best;
    }

    private static Round closedLoop(Rig rig, Server server, Row row, double seconds) {
        if (row.protocol() != HttpVersion.HTTP_2) {
            return rig.wrk.run(server, row.workload(), seconds);
        }
        try (var callers = new Callers(server, rig.tokens, row.protocol())) {
            return ClosedLoop.run(callers, List.of(row.workload()), seconds);
        }
    }

    private static List<Call> offer(Rig rig, Server server, Row row, Traffic traffic) {
        System.gc(); // So that the driver does not pause in the middle.
        try (var callers = new Callers(server, rig.tokens, row.protocol())) {
            return OpenLoop.run(callers, traffic);
        }
    }

    private static double goodput(Rig rig, Server server, Row row, double capacity, double load) {
        double end = RAMP + rig.options.seconds(4) * 1_000;
        // The traffic runs on beyond the window, so that only a service under load is measured.
        var traffic = new Traffic(row.workload(), load * capacity, 0, end + Surge.DEADLINE, Surge.DEADLINE);
        double cpu = server.starvedCpuSeconds();
        List<Call> calls = offer(rig, server, row, traffic).stream()
                .filter(call -> call.due() >= RAMP && call.due() < end)
                .toList();
        double goodput = load * OpenLoop.goodShare(calls, call -> true);
        Report.progress(
                "cpu/%s, %s at %.1f×: %.0f%% of capacity on %.0f%% of a core, %s; the driver's p99 lag %.0f ms",
                row.name(),
                server.name(),
                load,
                goodput,
                1e5 * (server.starvedCpuSeconds() - cpu) / traffic.to(),
                OpenLoop.statuses(calls, call -> true),
                Round.percentile(99, calls, Call::lag));
        return goodput;
    }

    private static void tabulate(Row row, String build, Result result, Report report) {
        var table = report.table(
                "When the CPU runs out",
                "Work",
                "Service",
                "Capacity, a second",
                "Load",
                "Goodput, of capacity",
                "In the worst round");
        AIMS.forEach(aim -> table.row(
                "`" + row.name() + "`",
                build,
                Report.count(result.capacity()),
                number(aim.load(), 1, "×"),
                number(result.percentile(50, aim), 0, "%"),
                number(result.percentile(0, aim), 0, "%")));
    }

    private static void judge(Row row, Result ours, Report report) {
        for (Aim aim : AIMS) {
            double median = ours.percentile(50, aim);
            double worst = ours.percentile(0, aim);
            if (aim.load() < 1) {
                double failed = 100 - median / aim.load();
                report.target(
                        title(row, aim), "under 0.1% fail", failed, number(failed, 2, "%"), median > aim.goodput());
            } else {
                report.target(
                        title(row, aim),
                        number(aim.goodput(), 0, "% of capacity, and half of that in every round"),
                        median,
                        number(median, 0, "%, at worst ") + number(worst, 0, "%"),
                        median >= aim.goodput() && worst >= aim.goodput() / 2);
            }
        }
    }

    private static void compare(Row row, Result ours, Result theirs, Report report) {
        for (Aim aim : AIMS.stream().filter(aim -> aim.load() > 1).toList()) {
            double own = ours.percentile(50, aim);
            double other = theirs.percentile(50, aim);
            report.target(
                    title(row, aim),
                    "twice the goodput of " + Server.SHEDDING,
                    own,
                    number(own, 0, "% against ") + number(other, 0, "%"),
                    own > 0 && own >= 2 * other);
        }
    }

    private static String title(Row row, Aim aim) {
        return "cpu/" + row.name() + " at " + number(aim.load(), 1, "×");
    }
}
