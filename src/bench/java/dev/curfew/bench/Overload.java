package dev.curfew.bench;

import static dev.curfew.bench.Report.count;
import static dev.curfew.bench.Report.millis;
import static dev.curfew.bench.Report.number;
import static dev.curfew.bench.Report.times;
import static dev.curfew.bench.Server.CURFEW;
import static dev.curfew.bench.Server.GO;
import static org.awaitility.Awaitility.await;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Goodput when more is offered than the pool can serve, and quick reads while every search hangs. */
final class Overload implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);
    private static final List<Integer> QUERY_MILLIS = List.of(40, 200);
    private static final double USUAL_SECONDS = 5;
    private static final int SAFETY_MARGIN = 50;
    private static final String SLEEPING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";

    @Override
    public String name() {
        return "overload";
    }

    @Override
    public List<String> rows() {
        List<String> rows = new ArrayList<>();
        QUERY_MILLIS.forEach(query -> Surge.LOADS.forEach(load -> rows.add(row(query, load))));
        rows.add("hung-search");
        return rows;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        double length = Math.max(2 * Surge.RAMP, rig.options.seconds(USUAL_SECONDS) * 1_000);
        List<Surge> surges = new ArrayList<>();
        rig.restartCurfew(Rig.UNSHARED); // Capacity is known only if each read takes a connection.
        rig.servers.forEach(server -> rig.load(server, Rig.ITEMS, "shop"));
        try (var slow = rig.slowItems(rig.servers)) {
            rig.servers.forEach(server -> warm(rig, server));
            Health health = Health.watch(rig);
            for (int query : QUERY_MILLIS) {
                for (double load : Surge.LOADS) {
                    if (chosen.contains(row(query, load))) {
                        turns(rig).forEach(server -> surges.add(surge(rig, server, query, load, length)));
                    }
                }
            }
            List<Surge> medians = Surge.medians(surges);
            tabulate(medians, report);
            judge(medians, report);
            if (chosen.contains("hung-search")) {
                hungSearch(rig, length, report);
            }
            health.report(this, report);
            String chart = GoodputChart.svg(medians);
            Unchecked.run(() -> Files.writeString(Benchmark.OUT.resolve("goodput.svg"), chart));
        }
        rig.restartCurfew(Map.of());
    }

    /** Offers the traffic on new connections, and then waits until the work that it left behind has ended. */
    static List<Call> offer(Rig rig, Server server, Traffic... traffic) {
        // The driver's young generation holds a whole surge, so starting it empty means no pause in the middle.
        System.gc();
        try (Callers callers = rig.callers(server)) {
            return OpenLoop.run(callers, traffic);
        } finally {
            await().pollDelay(Duration.ZERO)
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> rig.postgres.superuser().number(SLEEPING) == 0);
        }
    }

    private static String row(int query, double load) {
        return query + "ms-" + Surge.label(load) + "x";
    }

    /** Every server once a round, in an order that changes. */
    private static List<Server> turns(Rig rig) {
        List<Server> order = new ArrayList<>(rig.servers);
        List<Server> turns = new ArrayList<>();
        for (int round = 0; round < rig.options.rounds(1); round++) {
            turns.addAll(order);
            Collections.rotate(order, 1);
        }
        return turns;
    }

    private static void warm(Rig rig, Server server) {
        Workload quick = SHOP.getItem();
        WarmUp.untilSteady(rig, server, "get-item", burst -> rig.wrk.run(server, quick, burst));
        // Refusals, expiries and new connections run other code, in the driver too.
        double length = Math.min(5, rig.options.warmUpSeconds) * 1_000;
        offer(rig, server, Surge.traffic(40, 10, 0, length));
        offer(rig, server, searches(length / 5));
    }

    private static Surge surge(Rig rig, Server server, int query, double load, double length) {
        long backends = rig.backendsStarted(server);
        List<Call> calls = offer(rig, server, Surge.plan(query, load, length));
        Surge surge = Surge.of(server.name(), query, load, length, calls, rig.backendsStarted(server) - backends);
        Report.progress("%s, %s: goodput %.0f%% of capacity", server.name(), row(query, load), surge.goodput());
        double lag = Round.percentile(99, calls, Call::lag);
        if (lag > Surge.DEADLINE / 10.0) {
            Report.progress("THE DRIVER FELL BEHIND by %.0f ms at p99: the machine is too busy for this load", lag);
        }
        return surge;
    }

    private static void tabulate(List<Surge> surges, Report report) {
        var table = report.table(
                "Overload",
                "Query",
                "Load",
                "Service",
                "Goodput, of capacity",
                "Median answer",
                "Median refusal",
                "Back to normal",
                "New backends",
                "500s");
        for (Surge surge : surges) {
            table.row(
                    surge.query() + " ms",
                    Surge.label(surge.load()) + "×",
                    surge.server(),
                    number(surge.goodput(), 1, "%"),
                    millis(surge.answerMillis()),
                    millis(surge.refusalMillis()),
                    recovery(surge.recoveryMillis()),
                    count(surge.newBackends()),
                    count(surge.errors()));
        }
    }

    private static void judge(List<Surge> surges, Report report) {
        for (int query : QUERY_MILLIS) {
            List<Surge> own = surges.stream()
                    .filter(surge -> surge.server().equals(CURFEW) && surge.query() == query && surge.load() > 1)
                    .toList();
            String where = " at "
                    + list(own.stream()
                            .map(surge -> Surge.label(surge.load()) + "×")
                            .toList()) + ", " + query + " ms queries";
            double least = Round.percentile(0, own, Surge::goodput);
            String each = list(
                    own.stream().map(surge -> number(surge.goodput(), 1, "%")).toList());
            report.target("Goodput" + where, "at least 90% of capacity", least, each, least >= 90);
            double slowest = Round.percentile(100, own, Surge::recoveryMillis);
            report.target(
                    "Back to normal after overload" + where,
                    "within 1 s",
                    slowest,
                    recovery(slowest),
                    slowest <= 1_000);
            own.stream().filter(surge -> surge.load() == 5).forEach(surge -> judgeTimes(surge, surges, report));
        }
    }

    private static void judgeTimes(Surge own, List<Surge> surges, Report report) {
        String where = " at 5×, " + own.query() + " ms queries";
        double third = (Surge.DEADLINE - SAFETY_MARGIN) / 3.0;
        double refusal = own.refusalMillis();
        report.target("Median refusal" + where, "at most " + millis(third), refusal, millis(refusal), refusal <= third);
        for (Surge go : surges) {
            if (go.server().equals(GO) && go.query() == 40 && own.query() == 40 && go.load() == 5) {
                double ratio = own.answerMillis() / go.answerMillis();
                report.target("Median answer" + where, "at most 0.50× Go", 0, times(ratio), ratio <= 0.5);
            }
        }
    }

    /** These searches would need 180 connections to run until their budgets end. */
    private static Traffic searches(double length) {
        return new Traffic(SHOP.search("hung", "q=steel", "Steel"), 100, 0, length, 2_000);
    }

    private static void hungSearch(Rig rig, double length, Report report) {
        var table = report.table("Reads while every search hangs", "Service", "`get-item` in time", "Median", "p99");
        Traffic reads = new Traffic(SHOP.getItem(), 500, Surge.RAMP, length, Surge.DEADLINE);
        for (Server server : turns(rig)) {
            List<Call> all = offer(rig, server, searches(length), reads);
            if (all.stream().anyMatch(call -> !call.workload().equals(reads.workload()) && call.good())) {
                throw new IllegalStateException("A search did not hang in " + server.name());
            }
            var calls = all.stream()
                    .filter(call -> call.workload().equals(reads.workload()))
                    .toList();
            double share = 100.0 * calls.stream().filter(Call::good).count() / calls.size();
            Report.progress("hung-search, %s: %s", server.name(), OpenLoop.statuses(calls, call -> true));
            double p99 = Round.percentile(99, calls, Call::took);
            table.row(server.name(), number(share, 1, "%"), millis(Round.median(calls, Call::took)), millis(p99));
            if (server.name().equals(CURFEW)) {
                report.target(
                        "`get-item` while every search hangs",
                        "99% succeed, p99 under 100 ms",
                        share,
                        number(share, 1, "%, p99 ") + millis(p99),
                        share >= 99 && p99 < 100);
            }
        }
    }

    private static String recovery(double millis) {
        return number(millis / 1_000, 1, millis >= Surge.CALM ? " s or more" : " s");
    }

    private static String list(List<String> words) {
        return String.join(", ", words);
    }
}
