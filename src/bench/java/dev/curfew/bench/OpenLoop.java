package dev.curfew.bench;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Sends requests when they are due, whatever became of earlier ones, and hangs up on each at its deadline, or after its patience beyond that. */
final class OpenLoop {
    /** Arrivals at random between two times. All times are in milliseconds, and points count from the start. */
    record Traffic(Workload workload, double perSecond, double from, double to, int deadline, int patience) {
        Traffic(Workload workload, double perSecond, double from, double to, int deadline) {
            this(workload, perSecond, from, to, deadline, 0);
        }
    }

    /** A call is timed from when it was due, so a driver that falls behind cannot flatter the service. */
    record Call(
            Workload workload,
            int number,
            double due,
            double lag,
            double took,
            int status,
            String reason,
            boolean good) {
        boolean isOf(Traffic traffic) {
            return workload.equals(traffic.workload());
        }
    }

    private record Arrival(Traffic traffic, double due, int number) {}

    private OpenLoop() {}

    /** The percentage of the calls that match that were answered rightly and in time. */
    static double goodShare(List<Call> calls, Predicate<Call> among) {
        return 100.0
                * calls.stream().filter(among.and(Call::good)).count()
                / calls.stream().filter(among).count();
    }

    /** How many of the calls that match got each status, and each reason for a 503. */
    static Map<String, Long> statuses(List<Call> calls, Predicate<Call> among) {
        return calls.stream()
                .filter(among)
                .collect(Collectors.groupingBy(
                        call -> (call.status() + " " + call.reason()).strip(), TreeMap::new, Collectors.counting()));
    }

    static List<Call> run(Callers callers, Traffic... traffic) {
        Queue<Arrival> arrivals = arrivals(traffic);
        List<Future<Call>> calls = new ArrayList<>(arrivals.size());
        return Callers.drive(done -> {
            long start = System.nanoTime();
            Callers.VERTX.setPeriodic(1, timer -> {
                while (!arrivals.isEmpty() && arrivals.element().due() <= since(start)) {
                    calls.add(send(callers, arrivals.remove(), start));
                }
                if (arrivals.isEmpty()) {
                    Callers.VERTX.cancelTimer(timer);
                    Future.all(calls).map(all -> all.<Call>list()).onComplete(done);
                }
            });
        });
    }

    private static Future<Call> send(Callers callers, Arrival arrival, long start) {
        Workload workload = arrival.traffic().workload();
        int deadline = arrival.traffic().deadline();
        double lag = since(start) - arrival.due();
        int left = (int) Math.ceil(deadline - lag);
        if (left <= 0) {
            return Future.succeededFuture(
                    new Call(workload, arrival.number(), arrival.due(), lag, deadline, 0, "", false));
        }
        Request request = workload.requests().apply(arrival.number());
        return callers.send(
                        request.headers().containsKey("X-Request-Timeout-Ms") ? request : request.timeout(left),
                        left + arrival.traffic().patience())
                .map(answer -> {
                    double took = since(start) - arrival.due();
                    boolean good = answer.isRightFor(workload) && took <= deadline;
                    return new Call(
                            workload,
                            arrival.number(),
                            arrival.due(),
                            lag,
                            took,
                            answer.status(),
                            answer.reason(),
                            good);
                });
    }

    /** The seed is fixed, so every service meets the same arrivals. */
    private static Queue<Arrival> arrivals(Traffic... traffic) {
        var random = new SplittableRandom(1);
        List<Arrival> arrivals = new ArrayList<>();
        for (Traffic t : traffic) {
            for (int i = 0; i < t.perSecond() * (t.to() - t.from()) / 1e3; i++) {
                arrivals.add(new Arrival(
                        t,
                        random.nextDouble(t.from(), t.to()),
                        random.nextInt(t.workload().span())));
            }
        }
        arrivals.sort(Comparator.comparingDouble(Arrival::due));
        return new ArrayDeque<>(arrivals);
    }

    private static double since(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}
