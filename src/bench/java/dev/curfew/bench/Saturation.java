package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.Child;
import dev.curfew.testing.Unchecked;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Goodput when the CPU is what runs out. The service shares one core with a spinning process that outranks it, so that
 * the driver can outrun it, and everything is counted per CPU second that it got.
 */
final class Saturation implements Section {
    private static final Workloads SHOP = new Workloads(Rig.ITEMS);
    private static final List<Workload> WORKLOADS = List.of(SHOP.getItem(), SHOP.page(), SHOP.charge());
    private static final int NICENESS = 10;
    /** Left out of the figures: the callers begin with no connection at all. */
    private static final int RAMP = 2_000;

    /** Answers a second, and CPU seconds for each. */
    private record Cost(double rate, double seconds) {}

    /** The load as a multiple of capacity, goodput in percent of capacity, and failures in percent of the calls. */
    private record Trial(double load, double goodput, double failed) {
        double ofPossible(double r) {
            return goodput / Math.min(load, Math.min(1, (1 - load * r) / (1 - r)));
        }
    }

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public List<String> rows() {
        return WORKLOADS.stream().map(Workload::name).toList();
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        List<Workload> workloads = WORKLOADS.stream()
                .filter(workload -> chosen.contains(workload.name()))
                .toList();
        if (workloads.contains(WORKLOADS.get(0))) {
            rig.restartCurfew(Rig.UNSHARED);
            warmUp(rig, rig.curfew(), WORKLOADS);
            starve(rig, rig.curfew(), Server.UNSHARED, WORKLOADS.subList(0, 1), report);
        }
        rig.restartCurfew(Map.of());
        for (Server first : List.copyOf(rig.servers)) {
            Server server = first;
            for (List<Workload> some : survives(server)
                    ? List.of(workloads)
                    : workloads.stream().map(List::of).toList()) {
                warmUp(rig, server, survives(server) ? WORKLOADS : some);
                starve(rig, server, server.name(), some, report);
                server.process().close();
                server = rig.replace(server);
            }
        }
    }

    /** The Quarkus peer can lose its pool's connections in an overload. It gets a process for each work, and no rehearsal. */
    private static boolean survives(Server server) {
        return !server.name().equals(Server.QUARKUS);
    }

    private static void warmUp(Rig rig, Server server, List<Workload> workloads) {
        rig.load(server, Rig.ITEMS, "shop");
        for (Workload workload : workloads) {
            WarmUp.untilSteady(rig, server, workload.name(), burst -> rig.wrk.run(server, workload, burst));
        }
        // Refusals and new connections run other code, in the driver too.
        for (Workload workload : workloads) {
            WarmUp.favourCompiler(server.process(), true);
            rig.wrk.run(server, spent(workload), 2);
            if (survives(server)) {
                rig.wrk.run(server, with(workload, workload.status(), "X-Request-Timeout-Ms", "70"), 3, 2_000);
            }
            rig.wrk.run(server, with(workload, workload.status(), "Connection", "close"), 2);
            WarmUp.untilSteady(rig, server, workload.name(), burst -> rig.wrk.run(server, workload, burst));
        }
        if (survives(server)) {
            Overload.offer(rig, server, new Traffic(SHOP.getItem(), 5_000, 0, 3_000, Surge.DEADLINE));
        }
    }

    private static void starve(Rig rig, Server server, String name, List<Workload> workloads, Report report) {
        // Backends that wake on the service's core make its answers a tenth dearer, and they do so only at times.
        rig.keepDatabaseTo("0-" + Math.max(0, Rig.LAST_CORE - 1));
        try (Child spinner = Child.start("taskset", "-c", "" + Rig.LAST_CORE, "sh", "-c", "while :; do :; done");
                var polling = Callers.pollingOnly()) {
            server.starve(NICENESS);
            workloads.forEach(workload -> measure(rig, server, name, workload, report));
        }
        rig.keepDatabaseTo("0-" + Rig.LAST_CORE);
    }

    private static Workload spent(Workload workload) {
        return with(workload, 504, "X-Request-Timeout-Ms", "0");
    }

    private static Workload with(Workload workload, int status, String header, String value) {
        return new Workload(
                workload.name(),
                1_000,
                status,
                workload.text(),
                n -> workload.requests().apply(n).with(header, value));
    }

    /** The least of several rounds, which go on while it falls: code that is being compiled again costs more. */
    private static Cost cost(Rig rig, Server server, Workload workload) {
        Cost least = new Cost(0, Double.POSITIVE_INFINITY);
        for (int same = 0; same < 2; ) {
            double before = server.starvedCpuSeconds();
            double rate = rig.wrk.run(server, workload, 2).rate();
            var round = new Cost(rate, (server.starvedCpuSeconds() - before) / (rate * 2));
            same = round.seconds() < 0.95 * least.seconds() ? 0 : same + 1;
            least = round.seconds() < least.seconds() ? round : least;
        }
        return least;
    }

    private static void measure(Rig rig, Server server, String name, Workload workload, Report report) {
        var table = report.table(
                "When the CPU runs out",
                "Work",
                "Service",
                "Callers",
                "Load",
                "Refusal's cost",
                "Goodput, of capacity",
                "Of what is possible",
                "In the worst round",
                "Failed");
        // A rehearsal, since the compiler starts again on code that meets new cases.
        if (survives(server)) {
            double rate = rig.wrk.run(server, workload, 2).rate();
            double refusals = rig.wrk.run(server, spent(workload), 2).rate();
            Overload.offer(
                    rig, server, new Traffic(workload, Math.min(2 * rate, 0.75 * refusals), 0, 6_000, Surge.DEADLINE));
        }
        Cost cost = cost(rig, server, workload);
        double r = cost(rig, server, spent(workload)).seconds() / cost.seconds();
        Report.progress(
                "%s, %s: %.0f µs an answer, and %.2f of that a refusal",
                name, workload.name(), cost.seconds() * 1e6, r);
        for (double aim : List.of(0.5, 1.3, 2.0)) {
            if (aim * r >= 1) {
                break; // Refusals alone would take all the CPU, so nothing is possible.
            }
            for (int patience : aim < 1 ? List.of(0) : List.of(0, 5_000)) {
                String callers = patience == 0 ? "hang up" : "wait";
                List<Trial> trials = Stream.generate(() -> trial(rig, server, workload, cost, aim, patience))
                        .limit(aim < 1 ? 1 : rig.options.rounds(1))
                        .toList();
                ToDoubleFunction<Trial> ofPossible = trial -> trial.ofPossible(r);
                double share = Round.median(trials, ofPossible);
                double failed = Round.median(trials, Trial::failed);
                table.row(
                        "`" + workload.name() + "`",
                        name,
                        callers,
                        number(Round.median(trials, Trial::load), 1, "×"),
                        number(r, 2, ""),
                        number(Round.median(trials, Trial::goodput), 0, "%"),
                        number(share < 0 ? Double.NaN : share, 0, "%"),
                        number(share < 0 ? Double.NaN : Round.percentile(0, trials, ofPossible), 0, "%"),
                        number(failed, 2, "%"));
                if (name.startsWith(Server.CURFEW)) {
                    String work = "%s, `%s` at %s× the CPU, callers %s".formatted(name, workload.name(), aim, callers);
                    if (aim < 1) {
                        report.target(work, "under 0.1% fail", failed, number(failed, 2, "%"), failed < 0.1);
                    } else {
                        report.target(work, "80% of what is possible", share, number(share, 0, "%"), share >= 80);
                    }
                }
            }
        }
    }

    private static Trial trial(Rig rig, Server server, Workload workload, Cost cost, double aim, int patience) {
        double seconds = rig.options.seconds(15);
        // The traffic runs on beyond the window, so that only a service under load is measured.
        var window = CompletableFuture.supplyAsync(() -> cpuBetween(server, RAMP, seconds));
        double end = RAMP + seconds * 1_000;
        List<Call> calls = Overload.offer(
                        rig, server, new Traffic(workload, aim * cost.rate(), 0, end + 500, Surge.DEADLINE, patience))
                .stream()
                .filter(call -> call.due() >= RAMP && call.due() < end)
                .toList();
        double capacity = aim < 1 ? cost.rate() * seconds : window.join() / cost.seconds();
        var trial = new Trial(
                calls.size() / capacity,
                100 * calls.stream().filter(Call::good).count() / capacity,
                100 - OpenLoop.goodShare(calls, call -> true));
        Report.progress(
                "%.2f× (%,.0f a second), waiting %d ms longer: goodput %.0f%%, %s",
                trial.load(), aim * cost.rate(), patience, trial.goodput(), OpenLoop.statuses(calls, call -> true));
        return trial;
    }

    private static double cpuBetween(Server server, long afterMillis, double seconds) {
        Unchecked.run(() -> Thread.sleep(afterMillis));
        double before = server.starvedCpuSeconds();
        Unchecked.run(() -> Thread.sleep((long) (seconds * 1_000)));
        return server.starvedCpuSeconds() - before;
    }
}
