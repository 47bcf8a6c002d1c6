package dev.curfew.postgres;

import dev.curfew.postgres.ConnectionQueue.Decision;
import dev.curfew.postgres.ConnectionQueue.Lane;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.LongToDoubleFunction;

/** The real queue under random arrivals, on a simulated clock: 20 connections and a budget of 450 ms. */
final class QueueSimulation {
    static final long MS = 1_000_000;

    record Request(int id, Lane<Integer> lane, long askedNanos, long dueNanos)
            implements ConnectionQueue.Borrower<Integer> {
        @Override
        public int preference(Integer connection, long nowNanos) {
            return 0;
        }
    }

    private record Event(long at, Runnable action) {}

    /** In milliseconds, for the requests that arrived in the measured half of the run. */
    final List<Long> answers = new ArrayList<>();

    final List<Long> refusals = new ArrayList<>();
    private final PriorityQueue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::at));
    private final Random random = new Random(1);
    private final ConnectionQueue<Integer> queue;
    private final LongToDoubleFunction queryMs;
    private long now;

    /** Runs for 20 s and measures the last 10. The query's time is a function of the second, and varies by 10%. */
    QueueSimulation(QueuePolicy policy, double perSecond, LongToDoubleFunction queryMs) {
        this.queue = new ConnectionQueue<>(policy);
        this.queryMs = queryMs;
        var lane = new Lane<Integer>(false);
        for (int connection = 0; connection < 20; connection++) {
            queue.add(connection, 0);
        }
        for (long at = 0; at < 20_000 * MS; at += 25 * MS) {
            events.add(new Event(at, () -> carryOut(queue.review(false, now))));
        }
        int id = 0;
        for (long at = 0; at < 20_000 * MS; at += (long) (-Math.log(random.nextDouble()) * 1e9 / perSecond)) {
            var request = new Request(id++, lane, at, at + 450 * MS);
            events.add(new Event(at, () -> carryOut(queue.arrive(request, now))));
            events.add(new Event(request.dueNanos(), () -> queue.leave(request)));
        }
        for (Event next = events.poll(); next != null; next = events.poll()) {
            now = next.at();
            next.action().run();
        }
    }

    private void carryOut(List<Decision<Integer>> decisions) {
        for (Decision<Integer> decision : decisions) {
            var request = (Request) decision.borrower();
            if (decision.connection() == null) {
                note(refusals, request);
                continue;
            }
            long start = now;
            long done = now + (long) (queryMs.applyAsDouble(now / 1000 / MS) * (0.9 + random.nextDouble() / 5) * MS);
            boolean cutShort = done > request.dueNanos();
            events.add(new Event(Math.min(done, request.dueNanos() + 15 * MS), () -> {
                if (!cutShort) {
                    note(answers, request);
                }
                carryOut(queue.giveBack(decision.connection(), request.lane(), now - start, cutShort, now));
            }));
        }
    }

    private void note(List<Long> times, Request request) {
        if (request.askedNanos() >= 10_000 * MS) {
            times.add((now - request.askedNanos()) / MS);
        }
    }

    double goodput() {
        return answers.size() / 10.0;
    }

    static long percentile(List<Long> times, double share) {
        return times.stream()
                .sorted()
                .skip((long) ((times.size() - 1) * share))
                .findFirst()
                .orElse(0L);
    }
}
