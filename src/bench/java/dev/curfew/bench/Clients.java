package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.bench.Throughput.Runner;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The ordinary services of src/extension/samples, each with the extension and without it. */
final class Clients implements Section {
    private static final int QUERY_MILLIS = 40;
    private static final String WITH = "with";

    /** The least goodput is in percent, or zero for a client that has no pool. */
    record Client(String name, String sample, String path, int leastGoodput) {
        /** Its work takes no time. */
        Workload quick() {
            return new Workload(name, Rig.CALLERS, 200, "", n -> Request.get(n, path + "?seconds=0"));
        }

        /** With no settings, it is the build without the extension. */
        Server start(String label, TestDatabase database, String peerUrl, Map<String, String> settings) {
            Service service = Service.plain(database);
            settings.forEach(service::set);
            service.app(Path.of(
                            "src/extension/samples",
                            sample,
                            settings.isEmpty() ? "target/stock" : "target",
                            "quarkus-app"))
                    .jvm("-Xmx256m", "-XX:+UseSerialGC")
                    .set("curfew.deadline.p99", "600ms")
                    .set("quarkus.datasource.reactive.max-size", Rig.POOL)
                    .set("quarkus.datasource.jdbc.max-size", Rig.POOL)
                    .set("quarkus.rest-client.plain.url", peerUrl)
                    // The stock client loses a connection to each caller that hangs up, as wrk's do after every round.
                    .set("quarkus.rest-client.plain.connection-pool-size", 5_000)
                    .set("quarkus.rest-client.named.url", peerUrl)
                    .set("quarkus.grpc.clients.sleeper.port", service.port())
                    .start();
            return new Server(label, service.port(), service.process(), database);
        }

        /** With the extension, and without. */
        List<Server> startBoth(Supplier<TestDatabase> databases, String peerUrl) {
            return List.of(
                    start(WITH, databases.get(), peerUrl, Map.of("curfew.mode", "enforce")),
                    start("without", databases.get(), peerUrl, Map.of()));
        }
    }

    static final String NO_PEER = "http://127.0.0.1:1";

    static final List<Client> CLIENTS = List.of(
            new Client("pool", "reactive", "/pool/sleep", 90),
            new Client("hibernate-reactive", "reactive", "/panache/sleep", 90),
            new Client("jdbc", "jdbc", "/jdbc/sleep", 80),
            new Client("hibernate-orm", "jdbc", "/orm/sleep", 80),
            new Client("rest-client", "gateway", "/reactive", 0),
            new Client("grpc", "grpc", "/chain/reactive", 0));

    /** The last call that the peer has left unanswered. */
    private volatile HttpProxy.Exchange held;

    @Override
    public String name() {
        return "clients";
    }

    @Override
    public List<String> rows() {
        return CLIENTS.stream().map(Client::name).toList();
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        try (var peer = new HttpProxy(0)) {
            Consumer<HttpProxy.Exchange> answer = call -> {
                if (call.path().endsWith("hold")) {
                    held = call;
                } else {
                    call.answer(200, "{\"name\":\"thing\"}");
                }
            };
            long forget = Callers.VERTX.setPeriodic(0, 100, timer -> peer.rule(answer));
            CLIENTS.stream()
                    .filter(client -> chosen.contains(client.name()))
                    .forEach(client -> compare(rig, client, peer, report));
            Callers.VERTX.cancelTimer(forget);
        }
    }

    private void compare(Rig rig, Client client, HttpProxy peer, Report report) {
        List<Server> both = client.startBoth(rig.postgres::newDatabase, peer.url());
        List<Runner> runners = both.stream()
                .map(server -> Throughput.warm(rig, server.name(), server, client.quick()))
                .toList();
        Throughput.rounds(rig, List.of(runners));
        Throughput.tabulate("Clients, with the extension and without", runners, report);
        double cost = -Throughput.percentMore(runners.get(0), runners.get(1), Round::rate);
        report.target(
                "The extension's cost to `" + client.name() + "`",
                "at most 10%",
                cost,
                number(cost, 0, "%"),
                cost <= 10);
        Callable<Boolean> working = client.sample().equals("gateway")
                ? () -> held != null && !held.hungUp()
                : () -> both.get(0).database().stalled() > 0;
        Stopping.measure(client.name(), both.get(0), client.path() + "?seconds=30&tag=hold", working, report);
        if (client.leastGoodput() > 0) {
            double with = goodput(rig, client, both.get(0));
            String measured = number(with, 0, "%, and ") + number(goodput(rig, client, both.get(1)), 0, "% without");
            report.target(
                    "Goodput of `" + client.name() + "` at 5×",
                    "at least " + client.leastGoodput() + "% of capacity",
                    with,
                    measured,
                    with >= client.leastGoodput());
        }
        both.forEach(server -> server.process().close());
    }

    private static double goodput(Rig rig, Client client, Server server) {
        var slow = new Workload(
                "slow", Rig.CALLERS, 200, "", n -> Request.get(n, client.path() + "?seconds=" + QUERY_MILLIS / 1e3));
        double length = rig.options.seconds(6) * 1_000;
        var surge = new Traffic(slow, 5 * Rig.POOL * 1e3 / QUERY_MILLIS, 0, length, Surge.DEADLINE);
        if (server.name().equals(WITH)) {
            Overload.offer(rig, server, surge); // Refusals run other code, in the driver too.
        }
        List<Call> calls = Overload.offer(rig, server, surge);
        return Surge.of(server.name(), QUERY_MILLIS, 5, length, calls, 0).goodput();
    }
}
