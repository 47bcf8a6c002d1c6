package dev.curfew.bench;

import static dev.curfew.bench.Report.millis;
import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.Balancer;
import dev.curfew.testing.Child;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Orders in front of several processes of payments, behind a balancer of connections. The peers call nobody. */
final class Pods implements Section {
    private static final Workload ORDERS = new Workloads(Rig.ITEMS).createOrder();
    private static final int DEADLINE = 2_000;
    private static final String TOKEN =
            Scratch.file("token", UUID.randomUUID().toString()).toString();

    private final List<AutoCloseable> started = new ArrayList<>();
    private List<Service> pods;
    private Rig rig;
    private Report report;

    @Override
    public String name() {
        return "pods";
    }

    @Override
    public List<String> rows() {
        return List.of("sick", "new", "hedge", "cold");
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        this.rig = rig;
        this.report = report;
        rig.load(rig.curfew(), Rig.ITEMS, "shop");
        TestDatabase database = rig.curfew().database();
        TcpProxy network = keep(new TcpProxy(database));
        pods = List.of(payments(database), payments(database), payments(database.through(network.port())));
        Balancer balancer = keep(new Balancer());
        pods.forEach(pod -> balancer.ports.add(pod.port()));
        Server orders = orders(balancer, Map.of());
        Service third = pods.get(2);
        if (chosen.contains("sick")) {
            for (int rate : List.of(20, 300)) {
                sick(orders, rate, "loses its database", network::blackHole, network::repair);
                sick(
                        orders,
                        rate,
                        "freezes",
                        () -> third.process().signal("STOP"),
                        () -> third.process().signal("CONT"));
            }
        }
        if (chosen.contains("new")) {
            newPod(orders, balancer, third);
        }
        if (chosen.contains("hedge")) {
            hedge(orders, balancer);
        }
        // Last, as it leaves hundreds of orders pending. They are settled all at once, in the middle of any later row.
        if (chosen.contains("cold")) {
            cold(orders, balancer, List.of(pods.get(0).port()), "beside a warm one");
            cold(orders, balancer, List.of(), "alone");
        }
        Unchecked.run(() -> Files.writeString(
                Benchmark.OUT.resolve("orders.log"), orders.process().log()));
        started.forEach(each -> Unchecked.run(each::close));
    }

    private <T extends AutoCloseable> T keep(T thing) {
        started.add(thing);
        return thing;
    }

    private Service payments(TestDatabase database) {
        return keep(rig.curfewOn(
                        database, Map.of("curfew.services", "payments", "curfew.auth.service-tokens-file", TOKEN)))
                .start();
    }

    private Server orders(Balancer balancer, Map<String, String> more) {
        var settings = new HashMap<>(more);
        settings.putAll(Map.of(
                "curfew.services",
                "orders",
                "curfew.downstream.payments.url",
                balancer.url(),
                "curfew.downstream.payments.token-file",
                TOKEN));
        Server orders = rig.another("orders", rig.curfew().database(), settings);
        keep(orders.process());
        List<Child> all = Stream.concat(
                        Stream.of(orders.process()), pods.stream().map(Service::process))
                .toList();
        all.forEach(process -> WarmUp.favourCompiler(process, true));
        rig.wrk.run(orders, ORDERS, Math.min(40, rig.options.warmUpSeconds), 16);
        all.forEach(process -> WarmUp.favourCompiler(process, false));
        return orders;
    }

    private List<Call> offer(Server orders, int rate, double seconds) {
        return Overload.offer(rig, orders, new Traffic(ORDERS, rate, 0, seconds * 1_000, DEADLINE));
    }

    private void sick(Server orders, int rate, String how, Runnable fall, Runnable recover) {
        offer(orders, rate, 8);
        Report.progress("one pod %s, at %d orders a second", how, rate);
        fall.run();
        List<Call> calls = offer(orders, rate, 20);
        double share = OpenLoop.goodShare(calls, call -> true);
        Report.progress("%.1f%%, %s", share, OpenLoop.statuses(calls, call -> true));
        recover.run();
        report.target(
                "One pod of three " + how + ", at " + rate + " orders a second",
                "99% succeed",
                share,
                number(share, 1, "%"),
                share >= 99);
    }

    private void newPod(Server orders, Balancer balancer, Service pod) {
        balancer.ports.remove((Integer) pod.port());
        offer(orders, 300, 8);
        balancer.ports.add(pod.port());
        offer(orders, 300, 3);
        double before = pod.metric("curfew_requests_seconds_count", "operation=\"charge\"");
        int calls = offer(orders, 300, 7).size();
        double share = 100 * (pod.metric("curfew_requests_seconds_count", "operation=\"charge\"") - before) / calls;
        report.target(
                "A third pod's share of the calls, from 3 to 10 s after it is added",
                "about a third",
                share,
                number(share, 0, "%"),
                share >= 20);
    }

    private void cold(Server orders, Balancer balancer, List<Integer> warm, String where) {
        try (Service pod = payments(rig.curfew().database())) {
            balancer.ports.clear();
            balancer.ports.addAll(warm);
            balancer.ports.add(pod.port());
            Unchecked.run(() -> Thread.sleep(5_000)); // Until the old connections are due to close.
            int before = orders.process().log().length();
            long failed =
                    offer(orders, 300, 8).stream().filter(call -> !call.good()).count();
            boolean opened = orders.process().log().substring(before).contains("is now OPEN");
            report.target(
                    "A cold pod gets 300 orders a second, " + where,
                    warm.isEmpty() ? "no breaker opens" : "no breaker opens, no order fails",
                    0,
                    (opened ? "opened, " : "closed, ") + failed + " failed",
                    !opened && (warm.isEmpty() || failed == 0));
        }
    }

    private void hedge(Server plain, Balancer balancer) {
        balancer.ports.clear();
        for (Service pod : pods) {
            int delay = balancer.ports.isEmpty() ? 400 : 40;
            HttpProxy slow = keep(new HttpProxy(pod.port()));
            slow.rule(call -> call.after(delay, HttpProxy.Exchange::pass));
            balancer.ports.add(slow.port());
        }
        offer(plain, 100, 8);
        double without = Round.percentile(99, offer(plain, 100, 20), Call::took);
        Server hedging = orders(balancer, Map.of("curfew.downstream.payments.hedge-after", "60ms"));
        double with = Round.percentile(99, offer(hedging, 100, 20), Call::took);
        long lost = rig.curfew().database().number("""
                SELECT (SELECT sum(100000000000000 - balance_cents) FROM accounts) - (SELECT sum(amount_cents) FROM charges WHERE status = 'captured')""");
        report.target(
                "p99 of `create-order` with `hedge-after`, while one pod of three is ten times slower",
                "a fifth, and nothing charged twice",
                with,
                millis(with) + " against " + millis(without) + ", " + lost + " cents astray",
                with <= without / 5 && lost == 0);
    }
}
