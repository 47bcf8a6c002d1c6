package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import java.util.ArrayList;
import java.util.List;

/** The time from launch to the first answer from a database that is already migrated, and the memory held then. */
final class StartUp implements Section {
    private record Start(String name, double seconds, double cpuSeconds, double residentMib) {}

    @Override
    public String name() {
        return "start-up";
    }

    @Override
    public List<String> rows() {
        return List.of("first-answer");
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        List<Start> starts = new ArrayList<>();
        for (int round = 0; round < rig.options.rounds(3); round++) {
            for (Server old : List.copyOf(rig.servers)) {
                old.process().close();
                long launched = System.nanoTime();
                Server server = rig.replace(old);
                starts.add(new Start(
                        server.name(),
                        (System.nanoTime() - launched) / 1e9,
                        server.cpuSeconds(),
                        server.residentMib()));
            }
        }
        var table = report.table("Start-up", "Service", "Launch to first answer", "CPU", "Resident memory");
        for (Server server : rig.servers) {
            var own = starts.stream()
                    .filter(start -> start.name().equals(server.name()))
                    .toList();
            table.row(
                    server.name(),
                    number(Round.median(own, Start::seconds), 2, " s"),
                    number(Round.median(own, Start::cpuSeconds), 2, " s"),
                    number(Round.median(own, Start::residentMib), 0, " MiB"));
        }
    }
}
