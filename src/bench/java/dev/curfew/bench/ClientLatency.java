package dev.curfew.bench;

import dev.curfew.bench.Clients.Client;
import dev.curfew.bench.Throughput.Runner;
import java.util.List;

/** What the extension adds to each database client's median latency across a {@link SlowLink}, for one caller at a time. */
final class ClientLatency implements ClientSection {
    @Override
    public String name() {
        return "latency";
    }

    @Override
    public List<String> rows() {
        return Clients.CLIENTS.stream()
                .filter(client -> client.leastGoodput() > 0)
                .map(Client::name)
                .toList();
    }

    @Override
    public void compare(Rig rig, Client client, Report report) {
        try (var link = new SlowLink(rig.postgres.newDatabase())) {
            List<Server> both = client.startBoth(() -> link.database, Clients.NO_PEER);
            List<Runner> runners = both.stream()
                    .map(server -> Throughput.warm(rig, server.name(), server, client.quick(), 1))
                    .toList();
            Throughput.rounds(rig, List.of(runners));
            Throughput.tabulate("One caller, across the link", runners, report);
            double cost = Throughput.percentMore(runners.get(0), runners.get(1), Round::p50Millis);
            report.target(
                    "Latency of `" + client.name() + "` across the link",
                    "at most 5% more",
                    cost,
                    Report.number(cost, 1, "%"),
                    cost <= 5);
            both.forEach(server -> server.process().close());
        }
    }
}
