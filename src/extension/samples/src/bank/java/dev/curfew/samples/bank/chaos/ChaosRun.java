package dev.curfew.samples.bank.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Rounds of load. Postgres restarts early in each, and the bank is checked at its end, before the next restart wipes
 * out what was left behind. The seed fixes the calls and the restarts; how they interleave is up to the machine.
 */
final class ChaosRun {
    private static final int WARM_UP = 150;
    private static final int ROUND = 750;

    /** Few, because calls fail fast in an outage and would use up the round. */
    private static final int CALLS_AROUND_A_RESTART = 48;

    private final Bank bank;
    private final long seed;
    private final boolean stops;
    private final Random random;
    private final Load load;
    private final Findings findings = new Findings();
    private final AnswerCheck answers = new AnswerCheck(findings);
    private final PoolCheck pool;
    private final Tally tally = new Tally();
    private final Queue<Result> writes = new ConcurrentLinkedQueue<>();
    private int drawn;

    ChaosRun(Bank bank, Client client, long seed, boolean stops) {
        this.bank = bank;
        this.seed = seed;
        this.stops = stops;
        this.random = new Random(seed);
        this.load = new Load(client);
        this.pool = new PoolCheck(bank, client, findings);
    }

    void assertSoundThrough(int requests) {
        String name = "%s, chaos.seed=%s".formatted(bank.pooler().isPresent() ? "through PgBouncer" : "directly", seed);
        try {
            load.send(draw(WARM_UP, false), result -> accept(result, false));
            int rounds = (requests + ROUND - 1) / ROUND;
            for (int i = 0; i < rounds && findings.count() == 0; i++) {
                round((requests + i) / rounds);
            }
        } catch (RuntimeException e) {
            throw new AssertionError("The run broke off, " + name + "\n" + findings + bank.logTail(), e);
        }
        if (stops && findings.count() == 0) {
            tally.checkThatWorkWasStopped(findings);
        }
        System.out.println("Bank chaos, " + name + ": " + tally + ", " + findings.count() + " findings");
        if (findings.count() > 0) {
            throw new AssertionError("The bank is not sound, " + name + "\n" + findings + bank.logTail());
        }
    }

    private void round(int calls) {
        int before = random.nextInt(calls / 5 + 1);
        int around = Math.min(CALLS_AROUND_A_RESTART, calls - before);
        sendCalmly(before);
        restartUnder(draw(around, stops), random.nextBoolean());
        sendCalmly(calls - before - around);
        pool.checkNothingIsLeft();
        tally.undone(new BooksCheck(bank.database(), findings).check(List.copyOf(writes)));
    }

    private void sendCalmly(int calls) {
        load.send(draw(calls, stops), result -> {
            accept(result, false);
            tally.calm(result);
        });
    }

    /** The restart begins once the callers are under way. Only these calls may fail because of it. */
    private void restartUnder(List<Call> calls, boolean crash) {
        var underWay = new CompletableFuture<Void>();
        var ended = new AtomicInteger();
        var restart = underWay.thenRunAsync(() -> bank.restartPostgres(crash));
        load.send(calls, result -> {
            accept(result, true);
            tally.duringRestart(result);
            if (ended.incrementAndGet() == Load.CALLERS) {
                underWay.complete(null);
            }
        });
        underWay.complete(null);
        restart.join();
        tally.restarted();
        pool.awaitRecovery();
    }

    private void accept(Result result, boolean duringRestart) {
        answers.check(result, duringRestart);
        if (result.call().writes()) {
            writes.add(result);
        }
    }

    private List<Call> draw(int count, boolean mayStop) {
        var calls = new ArrayList<Call>();
        while (calls.size() < count) {
            calls.add(Call.draw(random, "call-" + ++drawn, mayStop));
        }
        return calls;
    }
}
