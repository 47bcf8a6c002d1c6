package dev.curfew.bench;

import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** Runs the chosen sections on one set of processes, and prints and saves the tables. */
public final class Benchmark {
    static final Path OUT = Path.of("target/bench");
    private static final List<Section> SECTIONS = List.of(
            new StartUp(),
            new Throughput(),
            new Network(),
            new Overload(),
            new NoHarm(),
            new Goodput(),
            new Ranking(),
            new Saturation(),
            new Neighbours(),
            new Pods(),
            new Clients(),
            new ClientLatency(),
            new Modes(),
            new KeyedWrites(),
            new Memory(),
            new Sweep());

    private Benchmark() {}

    public static void main(String... arguments) {
        // Vert.x's threads would keep a failed benchmark alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        var options = new Options(arguments);
        if (!options.selection.stream().allMatch(Benchmark::exists)) {
            System.out.println(Options.USAGE);
            SECTIONS.forEach(section -> System.out.println(section.name() + ": " + String.join(" ", section.rows())));
            System.exit(options.selection.contains("--help") ? 0 : 2);
        }
        List<Section> sections = SECTIONS.stream()
                .filter(section -> !options.rows(section).isEmpty())
                .toList();
        boolean shop = sections.stream().anyMatch(section -> section.needsShop(options.rows(section)));
        boolean peers = sections.stream().anyMatch(section -> section.needsPeers(options.rows(section)));
        var rig = new Rig(options, shop, options.peers && peers);
        var report = new Report(preface(rig, arguments));
        String time = LocalDateTime.now(ZoneId.systemDefault()).format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
        Path file = OUT.resolve("results-" + time + ".md");
        try {
            for (Section section : sections) {
                section.run(rig, options.rows(section), report);
                report.save(file);
            }
        } finally {
            System.out.println(report.save(file));
            if (shop) {
                Unchecked.run(() -> Files.writeString(
                        OUT.resolve("curfew.log"), rig.curfew().process().log()));
            }
            Report.progress("saved %s, with the logs beside it", file);
        }
        // A flight recording is written only on an orderly exit.
        if (shop && !options.jvmFlags.isEmpty()) {
            rig.curfew().process().signal("TERM");
            rig.curfew().process().awaitExit();
        }
        System.exit(0);
    }

    private static boolean exists(String choice) {
        return SECTIONS.stream()
                .anyMatch(section -> section.rows().stream().anyMatch(row -> Options.selects(choice, section, row)));
    }

    private static String preface(Rig rig, String... arguments) {
        return "`%s` on %d cores (%s, %s), Java %s, PostgreSQL %s."
                .formatted(
                        String.join(" ", Shell.command("src/bench/run", List.of(arguments))),
                        Runtime.getRuntime().availableProcessors(),
                        Shell.find("Model name: *(.*)", Shell.run("env", "LC_ALL=C", "lscpu")),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        Shell.find(
                                "(\\S+)",
                                rig.postgres
                                        .superuser()
                                        .column("SHOW server_version")
                                        .get(0)));
    }
}
