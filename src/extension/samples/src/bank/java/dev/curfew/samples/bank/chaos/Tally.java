package dev.curfew.samples.bank.chaos;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Counts what happened, to show that the run put the bank to the test. */
final class Tally {
    private final long began = System.nanoTime();
    private final Map<Integer, Integer> calmByStatus = new TreeMap<>();
    private final Set<Call> stoppedWrites = new HashSet<>();
    private List<Call> rolledBack = List.of();
    private int requests;
    private int restarts;
    private int failedInRestarts;

    synchronized void calm(Result result) {
        requests++;
        calmByStatus.merge(result.status(), 1, Integer::sum);
        if (result.stopped() && result.call().writes()) {
            stoppedWrites.add(result.call());
        }
    }

    synchronized void duringRestart(Result result) {
        requests++;
        if (result.status() != 200 && !result.stopped()) {
            failedInRestarts++;
        }
    }

    synchronized void restarted() {
        restarts++;
    }

    /** Keeps those that a stop undid, and not a restart. */
    synchronized void undone(List<Result> writes) {
        rolledBack = writes.stream()
                .map(Result::call)
                .filter(stoppedWrites::contains)
                .toList();
    }

    synchronized void checkThatWorkWasStopped(Findings findings) {
        if (Math.min(count(504), count(Result.HUNG_UP)) < requests / 20) {
            findings.add("Too few requests were stopped", this);
        }
        if (rolledBack(Call.Temper.SETS_A_BUDGET, call -> true) == 0
                || rolledBack(Call.Temper.HANGS_UP, Call::http2) == 0
                || rolledBack(Call.Temper.HANGS_UP, call -> !call.http2()) == 0) {
            findings.add("A budget, a reset or a closed connection never undid a payment", this);
        }
    }

    private long rolledBack(Call.Temper temper, Predicate<Call> which) {
        return rolledBack.stream()
                .filter(call -> call.temper() == temper)
                .filter(which)
                .count();
    }

    private int count(int status) {
        return calmByStatus.getOrDefault(status, 0);
    }

    @Override
    public synchronized String toString() {
        return ("%s requests in %s s, %s restarts that failed %s; outside them %s answered 200, %s 504, %s 503, %s hung up;"
                        + " payments undone by a budget %s, by a reset %s, by a closed connection %s")
                .formatted(
                        requests,
                        Duration.ofNanos(System.nanoTime() - began).toSeconds(),
                        restarts,
                        failedInRestarts,
                        count(200),
                        count(504),
                        count(503),
                        count(Result.HUNG_UP),
                        rolledBack(Call.Temper.SETS_A_BUDGET, call -> true),
                        rolledBack(Call.Temper.HANGS_UP, Call::http2),
                        rolledBack(Call.Temper.HANGS_UP, call -> !call.http2()));
    }
}
