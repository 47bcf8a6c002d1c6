package dev.curfew.internal.overload;

import static dev.curfew.deadline.Criticality.CRITICAL;
import static dev.curfew.deadline.Criticality.SHEDDABLE;
import static dev.curfew.internal.overload.Traffic.about;
import static dev.curfew.internal.overload.Traffic.exponential;
import static dev.curfew.internal.overload.Traffic.longTailed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.overload.Simulation.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the rules promise, in a {@link Simulation}. The baseline is first come, first served with deadlines. */
class OverloadTest {
    private static final double FOR_EVER = 1e6;

    private static Simulation pool(int size) {
        return new Simulation(size, false, 1);
    }

    private static double shareOf(Traffic measured, Simulation simulation, Traffic... others) {
        Traffic[] all = Stream.concat(Stream.of(measured), Stream.of(others)).toArray(Traffic[]::new);
        return simulation.run(all).get(measured).share();
    }

    /** Null if the baseline does not serve everything. Otherwise the least share of any kind that we serve. */
    private static Double leastShareInMix(long seed) {
        var random = new Random(seed * 0x9E3779B97F4A7C15L);
        int size = 1 + random.nextInt(random.nextBoolean() ? 6 : 50);
        int operations = 1 + random.nextInt(4);
        double use = 0.5 + 0.4 * random.nextDouble();
        List<Traffic> mix = new ArrayList<>();
        for (int i = 0; i < operations; i++) {
            double millis = 10 + random.nextInt(100);
            int shape = random.nextInt(3);
            int statements = 1 + random.nextInt(2);
            ToDoubleFunction<Random> times =
                    shape == 0 ? about(millis) : shape == 1 ? exponential(millis) : longTailed(millis / 2, 21);
            double perSecond = use / operations * size * 1000 / millis / statements;
            double budget = 1000 + random.nextInt(4000);
            Criticality rank = List.of(Criticality.values()).get(random.nextInt(3));
            int callers = 1 + random.nextInt(50);
            mix.add(new Traffic("op" + i, perSecond, budget, times)
                    .as(rank)
                    .of(statements, random.nextBoolean())
                    .from(n -> "caller" + n % callers));
            if (random.nextInt(3) == 0) {
                double from = random.nextInt(6000);
                double workMs = random.nextInt(2000);
                mix.add(new Traffic("op" + i, workMs * size / millis * 20, budget, times)
                        .as(rank)
                        .between(from, from + 50));
            }
        }
        int loops = random.nextBoolean() ? 2 : 16;
        double pauseMs = random.nextInt(3) == 0 ? random.nextInt(1000) : 0;
        Function<Boolean, Double> leastShare = baseline -> {
            var simulation = new Simulation(size, baseline, seed);
            simulation.loops = loops;
            simulation.pauseFromMs = 4000;
            simulation.pauseToMs = 4000 + pauseMs;
            return simulation.run(mix.toArray(Traffic[]::new)).values().stream()
                    .filter(tally -> tally.offered > 0)
                    .mapToDouble(Tally::share)
                    .min()
                    .orElseThrow();
        };
        return leastShare.apply(true) < 1 ? null : leastShare.apply(false);
    }

    @Test
    void whatTheBaselineServesInTimeIsServed() {
        Map<Long, Double> shares = new TreeMap<>();
        LongStream.range(0, Long.getLong("mixes", 150))
                .forEach(seed -> shares.compute(seed, (same, none) -> leastShareInMix(seed)));
        assertThat(shares).hasSizeGreaterThan(75);
        int all = shares.size();
        shares.values().removeIf(share -> share >= 0.99);
        assertThat(shares).as("of %d mixes", all).isEmpty();
    }

    @Test
    void aSlowFirstStatementIsNoEstimate() {
        var first = new Traffic("read", 1000, 5000, about(1500)).between(0, 2);
        assertThat(shareOf(new Traffic("read", 4000, 5000, about(30)).between(1600, 1610), pool(2), first))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"1, 0.5", "2, 0.8", "10, 0.8", "50, 0.8"})
    void everyConnectionIsUsedAndLongStatementsEnd(int size, double use) {
        var times = size < 10 ? about(40) : longTailed(40, 50);
        assertThat(shareOf(new Traffic("read", use * size * 1000 / (size < 10 ? 40 : 138), 4000, times), pool(size)))
                .isOne();
    }

    @Test
    void aBurstThatFitsTheBudgetIsServed() {
        var burst = new Traffic("read", 45_000, 4000, about(40)).between(3000, 3010);
        assertThat(shareOf(burst, pool(10), new Traffic("read", 175, 4000, about(40))))
                .isOne();
    }

    @Test
    void thousandsMayWaitIfTheirBudgetsAreLong() {
        assertThat(shareOf(new Traffic("read", 3000, 120_000, about(40)).between(0, 1000), pool(10)))
                .isOne();
    }

    @Test
    void aCallersTinyBudgetsCostNobodyElse() {
        var burst = new Traffic("read", 45_000, 4000, about(40)).between(3000, 3010);
        var steady = new Traffic("read", 150, 4000, about(40));
        var tallies = pool(10).run(burst, steady, new Traffic("read", 20, 1, about(40)));
        assertThat(List.of(tallies.get(burst).share(), tallies.get(steady).share()))
                .containsOnly(1.0);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 2, 40, 450, 1",
        "2, 10, 40, 450, 1",
        "6, 2, 200, 450, 1",
        "20, 1.2, 40, 450, 1",
        "20, 2, 40, 450, 1",
        "20, 10, 200, 450, 1",
        "50, 5, 40, 450, 1",
        "20, 1.5, 500, 2000, 1",
        "10, 2, 20, 450, 3",
        "10, 10, 20, 450, 3"
    })
    void goodputHoldsWhereTheBaselineCollapses(int size, double load, double millis, double budget, int statements) {
        var traffic = new Traffic("read", load * size * 1000 / millis / statements, budget, about(millis))
                .of(statements, false);
        Function<Boolean, Double> goodput = baseline -> {
            var simulation = new Simulation(size, baseline, 1);
            simulation.lengthMs = 30_000;
            simulation.measuredFromMs = 10_000;
            return simulation.run(traffic).get(traffic).workMs / 20_000 / size;
        };
        assertThat(goodput.apply(true)).isLessThan(0.5);
        assertThat(goodput.apply(false)).isGreaterThan(0.93);
    }

    @Test
    void aRefusalComesEarly() {
        var traffic = new Traffic("read", 2500, 450, about(40));
        List<Double> refusals = pool(20).run(traffic).get(traffic).refusalsMs;
        assertThat(refusals.stream().sorted().toList().get(refusals.size() / 2)).isLessThan(150);
    }

    @Test
    void afterAnOverloadEveryoneIsServedAgain() {
        var after = new Traffic("read", 400, 450, about(40)).between(5500, FOR_EVER);
        var between = new Traffic("read", 400, 450, about(40)).between(5000, 5500);
        assertThat(shareOf(after, pool(20), between, new Traffic("read", 5000, 450, about(40)).between(0, 5000)))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"6, 10", "6, 1", "20, 2", "2, 10"})
    void criticalWorkGetsThroughAndIsFinishedOnceBegun(int size, double load) {
        var checkout = new Traffic("checkout", 0.5 * size * 1000 / 60, 1000, about(30))
                .as(CRITICAL)
                .of(2, true);
        var search = new Traffic("search", load * size * 1000 / 100, 1000, about(100)).as(SHEDDABLE);
        Tally tally = pool(size).run(checkout, search).get(checkout);
        assertThat(tally.share()).isGreaterThan(0.99);
        assertThat(tally.refusedOnceBegun).isZero();
    }

    /** The searches first take every connection, and short pauses make the loops look busy. */
    @ParameterizedTest
    @EnumSource(names = {"CRITICAL", "NORMAL"})
    void theGateRefusesNobodyForAnotherLanesOverload(Criticality rank) {
        var checkout = new Traffic("checkout", 30, 2000, about(50)).as(rank).of(2, true);
        var search = new Traffic("search", 300, 2000, about(800)).as(SHEDDABLE).between(2000, FOR_EVER);
        Simulation simulation = pool(6);
        simulation.quotaMs = 80;
        assertThat(shareOf(checkout, simulation, search)).isOne();
    }

    @Test
    void whatHasBegunGoesAheadOfItsOwnKind() {
        var checkout = new Traffic("checkout", 500, 1000, about(30)).of(2, true);
        Tally tally = pool(6).run(checkout).get(checkout);
        assertThat(tally.refusedOnceBegun).isZero();
        assertThat(tally.workMs / 12_000 / 6).isGreaterThan(0.95);
    }

    @Test
    void jobsKeepAShare() {
        var one = new Traffic("one", 3000, 450, about(5)).as(CRITICAL);
        var other = new Traffic("other", 3000, 450, about(5)).as(CRITICAL);
        assertThat(shareOf(new Traffic("job", 20, 1000, about(20)).ofJobs(), pool(10), one, other))
                .isOne();
    }

    @Test
    void aSlowOperationStarvesNoOtherAndCostsItNoStatement() {
        var healthy = new Traffic("healthy", 100, 450, longTailed(2, 12));
        Tally tally = pool(10).run(healthy, new Traffic("slow", 200, 2000, about(500)))
                .get(healthy);
        assertThat(tally.share()).isGreaterThan(0.99);
        assertThat(tally.preempted).isZero();
    }

    @Test
    void oneCallerDoesNotStarveItsOperation() {
        var flood = new Traffic("read", 2500, 450, about(40)).from(n -> "greedy");
        assertThat(shareOf(new Traffic("read", 50, 450, about(40)).from(n -> "caller" + n), pool(10), flood))
                .isGreaterThan(0.99);
    }

    @ParameterizedTest
    @CsvSource({"30, 0.99", "200, 0.95"})
    void norDoesOneLockedRow(double perSecond, double least) {
        var hot = new Traffic("order", perSecond, 1820, about(FOR_EVER)).between(1000, FOR_EVER);
        var neighbour = new Traffic("charge", 100, 900, about(3));
        assertThat(shareOf(new Traffic("order", 100, 1820, about(3)), pool(20), hot, neighbour))
                .isGreaterThan(least);
    }

    @Test
    void aPatientWaiterDoesNotKeepAnotherFromCancelling() {
        var stuck = new Traffic("search", 4000, 60_000, about(FOR_EVER)).between(1000, 1001);
        var patient = new Traffic("purge", 10, 60_000, about(3));
        assertThat(shareOf(new Traffic("read", 2, 2000, about(3)), pool(2), stuck, patient))
                .isOne();
    }

    @Test
    void readsOfAnotherTableGoOnWhileOneIsLocked() {
        Traffic[] locked = IntStream.range(0, 4)
                .mapToObj(n -> new Traffic("locked" + n, 25, 1820, about(FOR_EVER)))
                .toArray(Traffic[]::new);
        assertThat(shareOf(new Traffic("read", 200, 250, about(1)), pool(20), locked))
                .isGreaterThan(0.99);
    }

    @Test
    void aPauseOfTheDatabaseCostsOnlyAFewProbes() {
        var traffic = new Traffic("read", 1000, 1500, about(5));
        Simulation simulation = pool(20);
        simulation.pauseFromMs = 4000;
        simulation.pauseToMs = 5200;
        Tally tally = simulation.run(traffic).get(traffic);
        assertThat(tally.offered - tally.served).isLessThan(8);
    }

    /** It has the CPU for 2,000 answers a second. */
    private static Simulation shortOfCpu(int loops, double quotaMs) {
        Simulation simulation = pool(loops == 2 ? 20 : 50);
        simulation.loops = loops;
        simulation.quotaMs = quotaMs;
        simulation.cpuMs = 0.5 * loops * quotaMs / 100;
        simulation.lengthMs = 8000;
        simulation.measuredFromMs = 2000;
        return simulation;
    }

    @ParameterizedTest
    @CsvSource({
        "2, 100, 0.9, 0.88",
        "2, 100, 1.3, 0.8",
        "2, 100, 2, 0.6",
        "16, 100, 1.3, 0.8",
        "16, 100, 2, 0.55",
        "2, 50, 2, 0.55",
        "2, 12, 0.9, 0.88",
        "2, 12, 1.1, 0.8",
        "2, 12, 1.3, 0.7",
        "2, 12, 2, 0.55"
    })
    void goodputHoldsWhenTheCpuRunsOut(int loops, double quotaMs, double load, double least) {
        var traffic = new Traffic("page", load * 2000, 450, about(0.3));
        assertThat(shortOfCpu(loops, quotaMs).run(traffic).get(traffic).served / 6.0 / 2000)
                .isGreaterThan(least);
    }

    @Test
    void theGateLetsBurstsInAgainAfterAnOverload() {
        Traffic[] overloadThenBursts = IntStream.range(0, 12)
                .mapToObj(n -> n == 0
                        ? new Traffic("page", 3000, 450, about(0.3)).between(0, 2000)
                        : new Traffic("page", 9000, 450, about(0.3)).between(1600 + n * 600, 1650 + n * 600))
                .toArray(Traffic[]::new);
        assertThat(shortOfCpu(2, 100)
                        .run(overloadThenBursts)
                        .get(overloadThenBursts[9])
                        .share())
                .isOne();
    }
}
