package dev.curfew.bench;

import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.bench.Setup.Criticality;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A service and its traffic, made from a seed. Times are in milliseconds. The pause is zero if there is none. */
record RandomMix(
        Resource resource, int pool, double use, List<Operation> operations, int burst, int burstAt, int pause) {
    static final int PAUSE_PERIOD = 1_300;
    private static final int LONGEST_WORK = 1_500;
    /** More would make the driver or the CPU the limit. */
    private static final int USUAL_RATE = 100;
    /** How much longer than its work a request holds the resource. */
    private static final int OVERHEAD = 5;

    enum Spread {
        CONSTANT,
        EXPONENTIAL,
        LONG_TAILED;

        /** The time at this quantile, as a multiple of the mean. */
        double at(double quantile) {
            return switch (this) {
                case CONSTANT -> 1;
                case EXPONENTIAL -> Math.min(5, -Math.log(1 - quantile));
                case LONG_TAILED -> quantile < 0.95 ? 0.5 : 10.5;
            };
        }
    }

    /** The weight is its part of the use. The slack is its budget, as a multiple of what it may need. */
    record Operation(String method, Criticality criticality, Spread spread, int scale, double weight, double slack) {
        private static final int QUANTILES = 1_000;

        int millis(int number) {
            return (int) Math.min(LONGEST_WORK, Math.ceil(scale * spread.at(number % QUANTILES / (double) QUANTILES)));
        }

        double mean() {
            return IntStream.range(0, QUANTILES).map(this::millis).average().orElseThrow();
        }

        int longest() {
            return millis(QUANTILES - 1);
        }
    }

    static RandomMix of(long seed) {
        var random = new SplittableRandom(seed);
        Resource resource = List.of(Resource.values()).get(random.nextInt(Resource.values().length));
        int pool = (int) Math.pow(51, random.nextDouble()); // Small pools are as likely as large ones.
        double use = random.nextDouble(0.5, 0.9);
        double scale = Math.max(50, 1_000 * pool * use / USUAL_RATE);
        List<Criticality> classes = new ArrayList<>(List.of(Criticality.values()));
        Collections.shuffle(classes, new Random(random.nextLong()));
        List<Operation> operations = IntStream.range(0, random.nextInt(2, 5))
                .mapToObj(i -> new Operation(
                        Resource.METHODS.get(i),
                        classes.get(i % classes.size()),
                        List.of(Spread.values()).get(random.nextInt(Spread.values().length)),
                        (int) (scale * Math.pow(2, random.nextDouble(-1, 1.5))),
                        random.nextDouble(1, 3),
                        random.nextDouble(1.3, 3)))
                .toList();
        return new RandomMix(
                resource,
                pool,
                use,
                operations,
                random.nextInt(4) == 0 ? 0 : random.nextInt(200, 1_000),
                random.nextInt(500, 2_500),
                random.nextBoolean() ? 0 : random.nextInt(20, 150));
    }

    Setup setup() {
        Setup setup = Setup.load().size(resource, pool);
        for (Operation operation : operations) {
            setup = setup.rank(resource.operation(operation.method()), operation.criticality());
        }
        return setup;
    }

    /** Each operation's steady traffic, and its part of a burst that would keep the whole pool busy for {@code burst}. */
    List<Traffic> traffic(double length) {
        double weights = operations.stream().mapToDouble(Operation::weight).sum();
        double awake = 1 - (double) pause / PAUSE_PERIOD;
        List<Traffic> traffic = new ArrayList<>();
        for (Operation operation : operations) {
            Workload workload = resource.work(operation.method(), operation::millis);
            double capacity = 1_000 * pool * operation.weight() / weights / (operation.mean() + OVERHEAD);
            traffic.add(new Traffic(workload, use * capacity * awake, 0, length, budget(operation)));
            traffic.add(new Traffic(workload, capacity * burst / 100, burstAt, burstAt + 100, budget(operation)));
        }
        return traffic;
    }

    /** Enough for its own longest work after the burst, a pause and an unlucky queue, most of the time. */
    private int budget(Operation operation) {
        double queue = Round.percentile(100, operations, Operation::longest) / (pool * 2 * (1 - use));
        return (int) (operation.slack() * (operation.longest() + burst + pause + queue + 250));
    }

    String describe() {
        String each = operations.stream()
                .map(operation -> "%s: %s, %s, %.0f ms of %d"
                        .formatted(
                                operation.method(),
                                operation.criticality(),
                                operation.spread(),
                                operation.mean(),
                                budget(operation)))
                .collect(Collectors.joining("; "));
        return "%s of %d at %.0f%%, a burst of %d ms, pauses of %d ms (%s)"
                .formatted(resource.label(), pool, 100 * use, burst, pause, each.toLowerCase(Locale.ROOT));
    }
}
