package dev.curfew.bench;

import dev.curfew.bench.Throughput.Runner;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The shop beside Go: behind PgBouncer in transaction mode, across a {@link SlowLink}, and with both. */
final class Network implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);

    @Override
    public String name() {
        return "network";
    }

    @Override
    public List<String> rows() {
        return List.of("pooled", "link", "both");
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        chosen.forEach(row -> compare(rig, row, report));
    }

    private static void compare(Rig rig, String row, Report report) {
        boolean pooled = !row.equals("link");
        List<AutoCloseable> parts = new ArrayList<>();
        List<Server> servers = new ArrayList<>();
        for (Server direct : rig.servers) {
            // The peer prepares its statements by name, which only a newer PgBouncer takes.
            if (!direct.name().equals(Server.CURFEW)
                    && (!direct.name().equals(Server.GO)
                            || (pooled && PgBouncer.programs().size() == 1))) {
                continue;
            }
            rig.load(direct, Rig.ITEMS, "shop");
            TestDatabase reached = direct.database();
            if (pooled) {
                List<String> programs = PgBouncer.programs();
                var pooler = PgBouncer.before(
                        reached,
                        programs.get(programs.size() - 1),
                        "transaction",
                        Rig.POOL,
                        "ignore_startup_parameters = extra_float_digits, statement_timeout");
                parts.add(pooler);
                reached = pooler.database();
            }
            if (!row.equals("pooled")) {
                var link = new SlowLink(reached);
                parts.add(link);
                reached = link.database;
            }
            Server server = direct.name().equals(Server.GO)
                    ? rig.start(Server.GO, reached)
                    : rig.another(Server.CURFEW, reached, Map.of());
            parts.add(0, server.process());
            servers.add(server);
        }
        List<List<Runner>> rows = Stream.of(SHOP.getItem(), SHOP.charge())
                .map(workload -> servers.stream()
                        .map(server -> Throughput.warm(rig, server.name(), server, workload))
                        .toList())
                .toList();
        Throughput.rounds(rig, rows);
        Throughput.tabulate(
                "To Postgres: " + row, rows.stream().flatMap(List::stream).toList(), report);
        for (List<Runner> pair : servers.size() == 2 ? rows : List.<List<Runner>>of()) {
            double ratio = Round.of(pair.get(0).rounds()).rate()
                    / Round.of(pair.get(1).rounds()).rate();
            report.target(
                    "`" + pair.get(0).row() + "`, " + row, "at least 2.00× Go", ratio, Report.times(ratio), ratio >= 2);
        }
        parts.forEach(part -> Unchecked.run(part::close));
    }
}
