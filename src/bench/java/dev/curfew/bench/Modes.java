package dev.curfew.bench;

import dev.curfew.bench.Clients.Client;
import dev.curfew.bench.Throughput.Runner;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code observe} and {@code off} cost the two quickest clients, beside the build without the extension. */
final class Modes implements ClientSection {
    @Override
    public String name() {
        return "modes";
    }

    @Override
    public List<String> rows() {
        return List.of("pool", "jdbc");
    }

    @Override
    public void compare(Rig rig, Client client, Report report) {
        List<Server> all = Stream.of("without", "observe", "off")
                .map(mode -> client.start(
                        mode,
                        rig.postgres.newDatabase(),
                        Clients.NO_PEER,
                        mode.equals("without") ? Map.of() : Map.of("curfew.mode", mode)))
                .toList();
        List<Runner> runners = all.stream()
                .map(server -> Throughput.warm(rig, server.name(), server, client.quick()))
                .toList();
        Throughput.rounds(rig, List.of(runners));
        Throughput.tabulate("Modes", runners, report);
        for (Runner mode : runners.subList(1, 3)) {
            double cost = -Throughput.percentMore(mode, runners.get(0), Round::rate);
            report.target(
                    "The cost of `" + mode.name() + "` to `" + client.name() + "`",
                    "at most 3%",
                    cost,
                    Report.number(cost, 1, "%"),
                    cost <= 3);
        }
        all.forEach(server -> server.process().close());
    }
}
