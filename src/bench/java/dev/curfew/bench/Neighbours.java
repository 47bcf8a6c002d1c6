package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What becomes of an operation's other callers while one row is locked, or one caller sends only slow work. */
final class Neighbours implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);
    private static final int DEADLINE = 2_000;
    private static final List<String> BUSY_SHOP = List.of("locked-item", "locked-account", "greedy-search");

    /** Caller 0, item 0 and account 0 are left to the troublemaker. */
    private static final Workload ORDERS = others(SHOP.createOrder());

    private static final Workload CHARGES = others(SHOP.charge());

    @Override
    public String name() {
        return "neighbours";
    }

    @Override
    public List<String> rows() {
        return List.of("locked-table", "quiet-shop", "locked-item", "locked-account", "greedy-search");
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return !chosen.equals(List.of("locked-table"));
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return chosen.stream().anyMatch(BUSY_SHOP::contains);
    }

    private static Workload others(Workload all) {
        return new Workload(
                all.name(),
                Rig.CALLERS - 1,
                all.status(),
                all.text(),
                n -> all.requests().apply(n + 1));
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        if (chosen.contains("locked-table")) {
            lockedTable(rig, report);
        }
        if (chosen.contains("quiet-shop")) {
            quietShop(rig, report);
        }
        if (chosen.stream().anyMatch(BUSY_SHOP::contains)) {
            busyShop(rig, chosen, report);
        }
    }

    /** Four operations wait for a locked table, and would need eight pools to do so. A fifth reads another table. */
    private static void lockedTable(Rig rig, Report report) {
        double length = rig.options.seconds(8) * 1_000;
        var reads = new Traffic(Items.PAGE, 100, 0, length, 300);
        Traffic[] all = Stream.concat(
                        Stream.of(reads),
                        Resource.METHODS.stream()
                                .map(method -> new Traffic(Resource.REACTIVE.work(method, 0), 20, 0, length, DEADLINE)))
                .toArray(Traffic[]::new);
        try (Stage stage = Stage.of(rig)) {
            stage.start(Setup.pools(Rig.POOL));
            stage.warm(Items.PAGE, 100);
            Resource.METHODS.forEach(method -> stage.warm(Resource.REACTIVE.work(method, 0), 20));
            var locks = stage.fronts().stream()
                    .map(server -> server.database().hold("LOCK TABLE one_row"))
                    .toList();
            Outcome.judge("neighbours/locked-table", stage.offer(all), List.of(reads), 99, report);
            locks.forEach(TestDatabase.Hold::close);
        }
    }

    /** Most calls to payments are the locked account's, so a breaker that only counts failures would open. */
    private static void quietShop(Rig rig, Report report) {
        int items = Rig.CALLERS;
        Server shop = rig.curfew();
        rig.load(shop, items, "shop");
        Workload orders = others(new Workloads(items).createOrder());
        Overload.offer(rig, shop, new Traffic(orders, 10, 0, 2_000, DEADLINE));
        var hot = new Workload("hot", items, 201, "", n -> Workloads.order(0, Request.NEW, "item-" + n));
        double length = rig.options.seconds(20) * 1_000;
        var others = new Traffic(orders, 1, 0, length, DEADLINE);
        try (var lock = shop.database().hold("SELECT FROM accounts WHERE id = 'customer-0' FOR UPDATE")) {
            List<Call> calls = Overload.offer(rig, shop, new Traffic(hot, 8, 0, length, DEADLINE), others);
            Outcome.judge("neighbours/quiet-shop", List.of(new Outcome(shop, calls)), List.of(others), 99, report);
        }
        rig.restartCurfew(Map.of()); // Its breaker may be open.
    }

    private static void busyShop(Rig rig, List<String> chosen, Report report) {
        rig.servers.forEach(server -> rig.load(server, Rig.ITEMS, "shop"));
        WarmUp.untilSteady(rig, rig.curfew(), "create-order", burst -> rig.wrk.run(rig.curfew(), ORDERS, burst));
        rig.servers.forEach(server -> rig.wrk.run(server, CHARGES, 5));
        for (int rate : List.of(30, 200)) {
            if (chosen.contains("locked-item")) {
                var hot = new Workload("hot", Rig.CALLERS, 201, "", n -> Workloads.order(n, Request.NEW, "item-0"));
                locked(
                        rig,
                        rig.curfew(),
                        "items WHERE id = 'item-0'",
                        "A locked item, ordered",
                        hot,
                        rate,
                        ORDERS,
                        report);
            }
            if (chosen.contains("locked-account")) {
                var order = new Workload("hot", Rig.ITEMS, 201, "", n -> Workloads.order(0, Request.NEW, "item-" + n));
                locked(
                        rig,
                        rig.curfew(),
                        "accounts WHERE id = 'customer-0'",
                        "A locked account, ordering",
                        order,
                        rate,
                        ORDERS,
                        report);
                var charge =
                        new Workload("hot", Rig.CALLERS, 201, "", n -> Workloads.charge(n, Request.NEW, "customer-0"));
                rig.servers.forEach(server -> locked(
                        rig,
                        server,
                        "accounts WHERE id = 'customer-0'",
                        "A locked account, charged",
                        charge,
                        rate,
                        CHARGES,
                        report));
            }
        }
        if (chosen.contains("greedy-search")) {
            rig.servers.forEach(server -> greedySearch(rig, server, report));
        }
    }

    private static void locked(
            Rig rig, Server server, String row, String what, Workload hot, int rate, Workload others, Report report) {
        double length = rig.options.seconds(8) * 1_000;
        try (var lock = server.database().hold("SELECT FROM " + row + " FOR UPDATE")) {
            List<Call> calls = Overload.offer(
                    rig,
                    server,
                    new Traffic(hot, rate, 0, length, DEADLINE),
                    new Traffic(others, 100, 0, length, DEADLINE));
            judge(server, what + " " + rate + " times a second", calls, others, 95, report);
        }
    }

    /** No index helps with one character that no item has, so each of these searches reads the whole table. */
    private static void greedySearch(Rig rig, Server server, Report report) {
        rig.load(server, 1_000_000, "shop");
        var slow = new Workload(
                "slow", 1, 200, "", n -> Request.get(0, "/items?q=%7E").timeout(2_000));
        Workload quick = others(SHOP.search("common", "q=steel", "Steel"));
        rig.wrk.run(server, quick, 3, 4);
        double seconds = rig.options.seconds(8);
        rig.keepDatabaseTo("0");
        for (int running : List.of(12, 40)) {
            var greedy = CompletableFuture.runAsync(() -> rig.wrk.run(server, slow, seconds + 1, running));
            List<Call> calls = Overload.offer(rig, server, new Traffic(quick, 50, 0, seconds * 1_000, DEADLINE));
            greedy.join();
            judge(server, "One caller keeps " + running + " slow searches going", calls, quick, 90, report);
        }
        rig.keepDatabaseTo("0-" + Rig.LAST_CORE);
    }

    private static void judge(Server server, String what, List<Call> calls, Workload others, int least, Report report) {
        double share = OpenLoop.goodShare(calls, call -> call.workload().equals(others));
        Report.progress(
                "%s, %s: %.1f%%, %s",
                server.name(),
                what,
                share,
                OpenLoop.statuses(calls, call -> call.workload().equals(others)));
        report.table("One slow row or caller", "Trouble", "Service", "Others answered in time")
                .row(what, server.name(), number(share, 1, "%"));
        if (server.name().equals(Server.CURFEW)) {
            report.target(what, least + "% of the others", share, number(share, 1, "%"), share >= least);
        }
    }
}
