package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What became of the calls to one service. */
record Outcome(Server server, List<Call> calls) {
    double goodShare(Traffic traffic) {
        return OpenLoop.goodShare(calls, call -> call.isOf(traffic));
    }

    /** The share in time of the kind of request that fared worst. */
    double leastShare(List<Traffic> kinds) {
        return Round.percentile(0, kinds, this::goodShare);
    }

    Map<String, Long> statuses(Traffic traffic) {
        return OpenLoop.statuses(calls, call -> call.isOf(traffic));
    }

    /** Prints the answers to each kind of request. */
    void show(String row) {
        Map<String, List<Call>> kinds = calls.stream()
                .collect(Collectors.groupingBy(call -> call.workload().name()));
        String each = kinds.keySet().stream()
                .sorted()
                .map(kind -> "%s %s %s"
                        .formatted(
                                kind,
                                number(OpenLoop.goodShare(kinds.get(kind), call -> true), 1, "%"),
                                OpenLoop.statuses(kinds.get(kind), call -> true)))
                .collect(Collectors.joining("; "));
        Report.progress(
                "%s, %s: %s; the driver's p99 lag %.0f ms",
                row, server.name(), each, Round.percentile(99, calls, Call::lag));
    }

    /** Curfew's figure, and stock's if it ran. */
    static String beside(List<Outcome> outcomes, Function<Outcome, String> figure) {
        return outcomes.stream()
                .map(figure)
                .collect(Collectors.joining(", and ", "", outcomes.size() > 1 ? " without" : ""));
    }

    /** Judges Curfew by the kind of request that fared worst. */
    static void judge(String row, List<Outcome> outcomes, List<Traffic> kinds, int least, Report report) {
        outcomes.forEach(outcome -> outcome.show(row));
        double share = outcomes.get(0).leastShare(kinds);
        String names = kinds.stream()
                .map(kind -> "`" + kind.workload().name() + "`")
                .distinct()
                .collect(Collectors.joining(" and "));
        report.target(
                row,
                least + "% of " + names + " in time",
                share,
                beside(outcomes, outcome -> number(outcome.leastShare(kinds), 1, "%")),
                share >= least);
    }
}
