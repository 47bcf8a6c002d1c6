package dev.curfew.bench;

import dev.curfew.bench.Throughput.Runner;
import dev.curfew.testing.PgBouncer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What PgBouncer in transaction mode costs, when it shares the cores with the service and the database. */
final class Pooler implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);
    private static final List<Workload> WORKLOADS = List.of(SHOP.getItem(), SHOP.charge());

    @Override
    public String name() {
        return "pooler";
    }

    @Override
    public List<String> rows() {
        return WORKLOADS.stream().map(Workload::name).toList();
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        Server direct = rig.curfew();
        rig.load(direct, Rig.ITEMS, "shop");
        try (PgBouncer pooler = PgBouncer.before(direct.database(), "transaction", Rig.POOL)) {
            Server pooled = rig.another("Curfew, pooled", pooler.database(), Map.of());
            List<List<Runner>> rows = WORKLOADS.stream()
                    .filter(workload -> chosen.contains(workload.name()))
                    .map(workload -> Stream.of(direct, pooled)
                            .map(server -> Throughput.warm(rig, server.name(), server, workload))
                            .toList())
                    .toList();
            Throughput.rounds(rig, rows);
            Throughput.tabulate(
                    "Behind PgBouncer", rows.stream().flatMap(List::stream).toList(), report);
            pooled.process().close();
        }
    }
}
