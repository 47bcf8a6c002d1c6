package dev.curfew.queue;

import dev.curfew.queue.ConnectionQueue.Decision;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The real queue under random arrivals, on a simulated clock. By default: 20 connections and a budget of 450 ms. */
final class QueueSimulation {
    static final long MS = 1_000_000;

    static final class Request extends Borrower<Integer> {
        /** How long its statement takes if nothing stops it. */
        double queryMs;

        boolean good = true;

        @Nullable
        Integer connection;

        Request(Lane<Integer> lane, @Nullable Object owner, long askedNanos, long dueNanos) {
            super(lane, owner, askedNanos, dueNanos);
        }

        @Override
        protected void lend(Integer lent) {}

        @Override
        protected void refuse(Throwable reason) {}

        @Override
        protected boolean canYield() {
            return true;
        }
    }

    /** Requests of the same operation that take far longer than the rest. With no owner, each is another caller's. */
    record Outliers(
            double perSecond, double queryMs, @Nullable String owner) {
        static final Outliers NONE = new Outliers(0, 0, null);
    }

    private record Event(long at, Runnable action) {}

    /** In milliseconds, for the requests that arrived in the measured half of the run. */
    final List<Long> answers = new ArrayList<>();

    final List<Long> refusals = new ArrayList<>();
    private final PriorityQueue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::at));
    private final Random random = new Random(1);
    private final ConnectionQueue<Integer> queue;

    private long now;
    private int offered;

    /** Runs for 20 s and measures the last 10. The query's time is a function of the second, and varies by 10%. */
    QueueSimulation(QueuePolicy policy, double perSecond, LongToDoubleFunction queryMs) {
        this(policy, 20, 450, perSecond, queryMs, Outliers.NONE);
    }

    /** The outliers begin after two seconds, and are not measured. */
    QueueSimulation(
            QueuePolicy policy,
            int size,
            long budgetMs,
            double perSecond,
            LongToDoubleFunction queryMs,
            Outliers outliers) {
        this.queue = new ConnectionQueue<>(policy, 0, true);
        var lane = new Lane<Integer>(Lane.Kind.CALLERS);
        for (int connection = 0; connection < size; connection++) {
            queue.add(connection, 0);
        }
        for (long at = 0; at < 20_000 * MS; at += 20 * MS) {
            events.add(new Event(at, () -> carryOut(queue.review(now))));
        }
        for (long at = 0; at < 20_000 * MS; at += pause(perSecond)) {
            offer(new Request(lane, null, at, at + budgetMs * MS)).queryMs = queryMs.applyAsDouble(at / 1000 / MS);
            offered += at >= 10_000 * MS ? 1 : 0;
        }
        for (long at = 2000 * MS; at < 20_000 * MS && outliers.perSecond() > 0; at += pause(outliers.perSecond())) {
            Request slow = offer(new Request(lane, outliers.owner(), at, at + budgetMs * MS));
            slow.queryMs = outliers.queryMs();
            slow.good = false;
        }
        for (Event next = events.poll(); next != null; next = events.poll()) {
            now = next.at();
            next.action().run();
        }
    }

    private long pause(double perSecond) {
        return (long) (-Math.log(random.nextDouble()) * 1e9 / perSecond);
    }

    private Request offer(Request request) {
        events.add(new Event(request.askedNanos, () -> carryOut(queue.arrive(request, now))));
        events.add(new Event(request.dueNanos, () -> queue.leave(request)));
        return request;
    }

    /** A cancel takes 15 ms. */
    private void carryOut(List<Decision<Integer>> decisions) {
        for (Decision<Integer> decision : decisions) {
            var request = (Request) decision.borrower();
            if (decision.connection() == null) {
                note(refusals, request);
                events.add(new Event(now + 15 * MS, () -> end(request, true)));
                continue;
            }
            request.connection = decision.connection();
            long done = now + (long) (request.queryMs * (0.9 + random.nextDouble() / 5) * MS);
            events.add(
                    new Event(Math.min(done, request.dueNanos + 15 * MS), () -> end(request, done > request.dueNanos)));
        }
    }

    private void end(Request request, boolean cutShort) {
        Integer connection = request.connection;
        request.connection = null;
        if (connection != null) {
            if (!cutShort) {
                note(answers, request);
            }
            carryOut(queue.giveBack(request, connection, cutShort, now));
        }
    }

    double shareAnswered() {
        return (double) answers.size() / offered;
    }

    private void note(List<Long> times, Request request) {
        if (request.good && request.askedNanos >= 10_000 * MS) {
            times.add((now - request.askedNanos) / MS);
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
