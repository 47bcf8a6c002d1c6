package dev.curfew.bench;

import static dev.curfew.bench.Report.count;
import static dev.curfew.bench.Report.number;

import io.vertx.core.http.HttpVersion;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** Ten minutes of every kind of request, with an overload in each, and what Curfew holds after each minute. */
final class Memory implements Section {
    private static final int ROWS = 10_000;

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public List<String> rows() {
        return List.of("mixed-load");
    }

    @Override
    public boolean needsPeers(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        Server curfew = rig.curfew();
        double seconds = rig.options.seconds(60);
        List<Workload> mix = Mix.load(rig, ROWS).all();
        load(rig, mix, Math.min(seconds / 2, rig.options.warmUpSeconds));
        Health health = Health.watch(rig);
        var table = report.table("Memory", "After", "Right answers", "Live heap", "Resident", "Threads", "Open files");
        List<Double> heap = new ArrayList<>();
        double answers = 0;
        for (int round = 1; round <= rig.options.rounds(10); round++) {
            answers += load(rig, mix, seconds);
            double live = curfew.liveHeapMib();
            heap.add(live);
            table.row(
                    number(round * seconds, 0, " s"),
                    count(answers),
                    number(live, 1, " MiB"),
                    number(curfew.residentMib(), 0, " MiB"),
                    curfew.status("Threads"),
                    new File("/proc/" + curfew.process().pid() + "/fd").list().length);
            Report.progress("round %d: %.1f MiB of live heap", round, live);
        }
        // Thirds, because the latency windows and caches make single readings go up and down.
        int third = (heap.size() + 2) / 3;
        double first = Round.median(heap.subList(0, third), mib -> mib);
        double last = Round.median(heap.subList(heap.size() - third, heap.size()), mib -> mib);
        report.target(
                "Live heap over " + number(heap.size() * seconds / 60, 1, " minutes"),
                "flat within 10%, in a 128 MiB heap",
                last,
                number(first, 1, " to ") + number(last, 1, " MiB"),
                last <= 1.1 * first);
        health.report(this, report);
    }

    /** Returns the number of right answers. */
    private static double load(Rig rig, List<Workload> mix, double seconds) {
        double answers = 0;
        try (var slow = rig.slowItems(List.of(rig.curfew()))) {
            answers +=
                    (double) Overload.offer(rig, rig.curfew(), Surge.traffic(40, 10, 0, 0.2 * seconds * 1_000)).stream()
                            .filter(OpenLoop.Call::good)
                            .count();
        }
        for (HttpVersion protocol : List.of(HttpVersion.HTTP_1_1, HttpVersion.HTTP_2)) {
            try (var callers = new Callers(rig.curfew(), rig.tokens, protocol)) {
                answers += ClosedLoop.run(callers, mix, 0.4 * seconds).rate() * 0.4 * seconds;
            }
        }
        return answers;
    }
}
