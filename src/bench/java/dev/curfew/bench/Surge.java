package dev.curfew.bench;

import static dev.curfew.bench.Round.median;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * What came of offering a server {@code load} times its capacity, with queries of {@code query} milliseconds.
 * Goodput is in percent of capacity.
 */
record Surge(
        String server,
        int query,
        double load,
        double goodput,
        double answerMillis,
        double refusalMillis,
        double recoveryMillis,
        double newBackends,
        double errors) {
    static final List<Double> LOADS = List.of(0.5, 1.0, 2.0, 5.0, 10.0);
    static final int DEADLINE = 500;
    /** Left out of the figures, because queues are still filling. */
    static final int RAMP = 1_000;
    /** How long a light load follows an overload. */
    static final int CALM = 2_000;

    private static final int WINDOW = 100;

    static Traffic traffic(int query, double load, double from, double to) {
        return new Traffic(new Workloads(Rig.ITEMS).slowItem(query), load * capacity(query), from, to, DEADLINE);
    }

    static Traffic[] plan(int query, double load, double length) {
        return new Traffic[] {
            traffic(query, load, 0, length), traffic(query, 0.5, length, length + (load > 1 ? CALM : 0))
        };
    }

    static Surge of(String server, int query, double load, double length, List<Call> calls, long newBackends) {
        // Goodput goes by when answers came, so that draining a backlog afterwards adds nothing.
        List<Call> good = calls.stream()
                .filter(call -> call.good() && call.due() + call.took() >= RAMP && call.due() + call.took() < length)
                .toList();
        List<Call> refused = calls.stream()
                .filter(call -> !call.good() && call.due() >= RAMP && call.due() < length)
                .toList();
        return new Surge(
                server,
                query,
                load,
                100 * good.size() / ((length - RAMP) / 1e3 * capacity(query)),
                median(good, Call::took),
                median(refused, Call::took),
                load > 1 ? recovery(query, length, calls) : Double.NaN,
                (double) newBackends,
                (double) calls.stream().filter(call -> call.status() == 500).count());
    }

    /** One surge for each server, query and load: the median of its rounds, but the worst of their counts. */
    static List<Surge> medians(List<Surge> rounds) {
        return rounds.stream()
                .collect(groupingBy(s -> List.of(s.server, s.query, s.load), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(same -> new Surge(
                        same.get(0).server,
                        same.get(0).query,
                        same.get(0).load,
                        median(same, Surge::goodput),
                        median(same, Surge::answerMillis),
                        median(same, Surge::refusalMillis),
                        median(same, Surge::recoveryMillis),
                        Round.percentile(100, same, Surge::newBackends),
                        Round.percentile(100, same, Surge::errors)))
                .toList();
    }

    static String label(double load) {
        return Report.number(load, load % 1 > 0 ? 1 : 0, "");
    }

    private static double capacity(int query) {
        return Rig.POOL * 1e3 / query;
    }

    /** The end of the last window of the calm in which a call failed, or the median was 1.5 times the query's time. */
    private static double recovery(int query, double length, List<Call> calls) {
        return calls.stream()
                .filter(call -> call.due() >= length)
                .collect(groupingBy(call -> (int) ((call.due() - length) / WINDOW)))
                .entrySet()
                .stream()
                .filter(window -> !window.getValue().stream().allMatch(Call::good)
                        || median(window.getValue(), Call::took) > 1.5 * query)
                .mapToDouble(window -> (window.getKey() + 1.0) * WINDOW)
                .max()
                .orElse(0);
    }
}
