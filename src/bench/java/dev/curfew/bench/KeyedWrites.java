package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.Throughput.Runner;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What {@code @Idempotent} costs a JDBC write, beside the same write with no key and with DBOS, in one process. */
final class KeyedWrites implements Section {
    @Override
    public String name() {
        return "keys";
    }

    @Override
    public List<String> rows() {
        return List.of("one", "three");
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        TestDatabase database = rig.postgres.newDatabase();
        database.execute("CREATE TABLE debits (id bigserial PRIMARY KEY, cents bigint)");
        try (Service service = Service.on(database)
                .app(Path.of("src/extension/samples/writes/target/quarkus-app"))
                .jvm("-Xmx256m", "-XX:+UseSerialGC")
                .set("quarkus.datasource.jdbc.url", "jdbc:" + database.url())
                .set("quarkus.datasource.jdbc.max-size", Rig.POOL)
                .set("curfew.deadline.p99", "600ms")
                .launch()) {
            service.process().await(() -> service.log().contains("Installed features"));
            var server = new Server(Server.CURFEW, service.port(), service.process(), database);
            chosen.forEach(row -> compare(rig, server, row, report));
        }
    }

    private static void compare(Rig rig, Server server, String row, Report report) {
        List<Runner> runners = Stream.of("keyed", "plain", "dbos")
                .map(kind -> Throughput.warm(
                        rig,
                        kind,
                        server,
                        new Workload(
                                row,
                                Rig.CALLERS,
                                200,
                                "\"id\"",
                                n -> Request.post(n, "/" + kind + "/" + row, Request.NEW, "{\"cents\":5}"))))
                .toList();
        Throughput.rounds(rig, List.of(runners));
        Throughput.tabulate("Writes with a key", runners, report);
        List<Double> rates = runners.stream()
                .map(runner -> Round.median(runner.rounds(), Round::rate))
                .toList();
        judge(row, 0.7, "no key", rates.get(0) / rates.get(1), report);
        judge(row, 2, "DBOS", rates.get(0) / rates.get(2), report);
    }

    private static void judge(String row, double least, String other, double ratio, Report report) {
        report.target(
                "keys/" + row,
                "at least " + number(least, 2, "× ") + other,
                ratio,
                number(ratio, 2, "×"),
                ratio >= least);
    }
}
