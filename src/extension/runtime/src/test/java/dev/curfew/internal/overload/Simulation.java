package dev.curfew.internal.overload;

import dev.curfew.internal.overload.DeadlineQueue.Decision;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Requests on their way through event loops, the gate and a pool's queue, on a simulated clock. As the baseline it has no
 * gate, and serves in order. Either way, a deadline stops a request wherever it is.
 */
final class Simulation {
    private static final long MS = 1_000_000;

    /** The parts of an answer's CPU time: for a refusal at the gate, for reaching the queue, and for a refusal from there. */
    private static final double AT_GATE = 0.25;

    private static final double TO_QUEUE = 0.5;
    private static final double FROM_QUEUE = 0.2;

    /** What became of one kind of request, without those that came before the measuring began. */
    static final class Tally {
        int offered;
        int served;
        int refusedOnceBegun;
        int preempted;
        double workMs;
        final List<Double> refusalsMs = new ArrayList<>();

        double share() {
            return (double) served / offered;
        }
    }

    private record Event(long at, long number, Runnable action) {}

    private record Step(double share, Runnable action) {}

    int loops = 2;

    /** The CPU time of one answer. */
    double cpuMs = 0.02;

    /** The process runs for this long in each 100 ms, as under a CPU quota. */
    double quotaMs = 100;

    double lengthMs = 12_000;
    double measuredFromMs;

    /** The database does nothing between the two. */
    double pauseFromMs;

    double pauseToMs;

    private final int poolSize;
    private final boolean baseline;
    private final long seed;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::number));
    private final DeadlineQueue<Integer> queue;
    private final Admission admission = new Admission(0);
    private final ArrayDeque<Use> inOrder = new ArrayDeque<>();
    private final Map<Traffic, Tally> tallies = new HashMap<>();
    private int free;
    private long now;
    private long made;

    Simulation(int poolSize, boolean baseline, long seed) {
        this.poolSize = poolSize;
        this.baseline = baseline;
        this.seed = seed;
        this.queue = new DeadlineQueue<>(poolSize);
    }

    Map<Traffic, Tally> run(Traffic... all) {
        free = poolSize;
        IntStream.range(0, poolSize).forEach(connection -> queue.add(connection, 0));
        List<Loop> eventLoops = Stream.generate(Loop::new).limit(loops).toList();
        var random = new Random(seed);
        for (Traffic traffic : all) {
            tallies.put(traffic, new Tally());
            double end = Math.min(traffic.toMs, lengthMs);
            for (double ms = traffic.fromMs; (ms += random.nextExponential() * 1000 / traffic.perSecond) < end; ) {
                var request = new Request(traffic, nanos(ms), eventLoops.get(random.nextInt(loops)), random);
                at(request.sent, request::arrive);
            }
        }
        review(eventLoops.get(0));
        while (!events.isEmpty()) {
            Event next = events.remove();
            now = next.at();
            next.action().run();
        }
        return tallies;
    }

    private static long nanos(double millis) {
        return (long) (millis * MS);
    }

    private long afterWorking(long workNanos) {
        long period = 100 * MS;
        long quota = nanos(quotaMs);
        long used = Math.min(now % period, quota) + workNanos;
        return now - now % period + used / quota * period + used % quota;
    }

    private void at(long time, Runnable action) {
        events.add(new Event(time, made++, action));
    }

    private void review(Loop loop) {
        if (!baseline && queue.needsReview()) {
            carryOut(queue.review(now));
            queue.forEachBacklog(
                    now,
                    (newest, wait) ->
                            admission.reportBacklog(newest.claim.operation(), newest.claim.criticality(), wait, now));
        }
        if (now < nanos(lengthMs) || !queue.waiters().isEmpty()) {
            at(now + DeadlineQueue.REVIEW_NANOS, () -> loop.add(0, () -> review(loop)));
        }
    }

    private void carryOut(List<Decision<Integer>> decisions) {
        for (Decision<Integer> decision : decisions) {
            Use use = (Use) decision.borrower();
            if (decision.resource() != null) {
                use.lend(decision.resource());
            } else {
                use.request.tally.preempted += use.preempted ? 1 : 0;
                use.request.refuse(FROM_QUEUE);
            }
        }
    }

    /** In each turn it does all that was ready when the turn began, and then looks at its timer. */
    private final class Loop {
        final EventLoopLag lag = new EventLoopLag();
        private final ArrayDeque<Step> ready = new ArrayDeque<>();
        private long dueNanos;
        private int leftInTurn;
        private boolean running;

        void add(double share, Runnable action) {
            ready.add(new Step(share, action));
            if (!running) {
                running = true;
                // While it was idle its timer was on time. Only the last few beats count.
                for (dueNanos = Math.max(dueNanos, now - 50 * MS), lag.start(dueNanos - EventLoopLag.BEAT_NANOS);
                        dueNanos <= now;
                        dueNanos += EventLoopLag.BEAT_NANOS) {
                    lag.beat(dueNanos);
                }
                next();
            }
        }

        /** For work that the running step turns out to need. */
        void addNext(double share, Runnable action) {
            ready.addFirst(new Step(share, action));
            leftInTurn++;
        }

        private void next() {
            if (leftInTurn == 0 && now >= dueNanos) {
                lag.beat(now);
                dueNanos = now + EventLoopLag.BEAT_NANOS;
            }
            leftInTurn = leftInTurn == 0 ? ready.size() : leftInTurn;
            running = leftInTurn > 0;
            if (running) {
                leftInTurn--;
                Step step = ready.remove();
                at(afterWorking(nanos(step.share() * cpuMs)), () -> {
                    step.action().run();
                    next();
                });
            }
        }
    }

    private final class Request {
        final Traffic traffic;
        final Tally tally;
        final long sent;
        final Loop loop;
        final String caller;
        final double[] statementsMs;
        long due;
        int done;
        boolean ended;
        Use use;

        Request(Traffic traffic, long sent, Loop loop, Random random) {
            this.traffic = traffic;
            this.tally = sent >= nanos(measuredFromMs) ? tallies.get(traffic) : new Tally();
            this.sent = sent;
            this.loop = loop;
            this.caller = traffic.callers.apply(random.nextInt(1_000_000));
            this.statementsMs = DoubleStream.generate(() -> traffic.statementMs.applyAsDouble(random))
                    .limit(traffic.statements)
                    .toArray();
            tally.offered++;
        }

        void arrive() {
            loop.add(AT_GATE, () -> {
                long budget = nanos(traffic.budgetMs);
                if (!baseline
                        && admission.mayRefuse(loop.lag, now)
                        && admission.refusal(traffic.operation, traffic.criticality, budget, loop.lag, now) != null) {
                    tally.refusalsMs.add((double) (now - sent) / MS);
                    return;
                }
                due = now + budget - (baseline ? 0 : loop.lag.unreadNanos(now));
                at(due, () -> loop.add(0, this::stop));
                loop.addNext(TO_QUEUE - AT_GATE, this::ask);
            });
        }

        void ask() {
            if (ended) {
                return;
            }
            Claim.Kind kind = traffic.writes && done > 0 ? Claim.Kind.BEGUN : traffic.kind;
            use = new Use(this, new Claim(traffic.operation, traffic.criticality, kind, caller, due, done > 0));
            if (baseline) {
                inOrder.add(use);
                serveInOrder();
            } else {
                carryOut(queue.arrive(use, now));
            }
        }

        void ran() {
            if (++done < statementsMs.length) {
                ask();
                return;
            }
            ended = true;
            if (now - sent <= nanos(traffic.budgetMs)) {
                tally.served++;
                tally.workMs += DoubleStream.of(statementsMs).sum();
            }
        }

        void refuse(double share) {
            tally.refusalsMs.add((double) (now - sent) / MS);
            tally.refusedOnceBegun += traffic.writes && done > 0 ? 1 : 0;
            at(now, () -> loop.add(share, () -> {}));
            stop();
        }

        /** A cancel takes two milliseconds. */
        void stop() {
            Use last = use;
            if (!ended && last != null && last.connection != null) {
                at(now + 2 * MS, () -> last.giveBack(true));
            } else if (!ended && last != null && !queue.leave(last)) {
                inOrder.remove(last);
            }
            ended = true;
        }
    }

    private void serveInOrder() {
        while (free > 0 && !inOrder.isEmpty()) {
            free--;
            inOrder.remove().lend(0);
        }
    }

    private final class Use extends Borrower<Integer> {
        final Request request;
        Integer connection;

        Use(Request request, Claim claim) {
            super(null, claim);
            this.request = request;
        }

        @Override
        protected void lend(Integer lent) {
            connection = lent;
            long end = now + nanos(request.statementsMs[request.done]);
            if (end > nanos(pauseFromMs) && now < nanos(pauseToMs)) {
                end += nanos(pauseToMs) - Math.max(now, nanos(pauseFromMs));
            }
            at(end, () -> {
                if (!request.ended) {
                    request.loop.add(1 - TO_QUEUE, this::ran);
                }
            });
        }

        private void ran() {
            if (!request.ended) {
                giveBack(false);
                request.ran();
            }
        }

        void giveBack(boolean cutShort) {
            Integer held = connection;
            connection = null;
            if (baseline) {
                free++;
                serveInOrder();
            } else {
                carryOut(queue.giveBack(this, held, cutShort, now));
            }
        }

        @Override
        protected void refuse(Throwable reason) {}

        @Override
        protected boolean isPreemptible() {
            return !request.ended;
        }
    }
}
