package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;

/** Sends random mixes to Curfew and to stock. Only those that stock serves wholly in time are judged. */
final class RandomMixes {
    private RandomMixes() {}

    static void run(Rig rig, Report report) {
        int rounds = rig.options.rounds(8);
        List<Double> judged = new ArrayList<>();
        try (Stage stage = Stage.besideStock(rig)) {
            for (long seed = rig.options.seed; seed < rig.options.seed + rounds; seed++) {
                RandomMix mix = RandomMix.of(seed);
                Report.progress("no-harm/random --seed %d: %s", seed, mix.describe());
                List<Traffic> traffic = mix.traffic(rig.options.seconds(4) * 1_000);
                List<Outcome> outcomes = offer(stage, mix, traffic);
                outcomes.forEach(outcome -> outcome.show("no-harm/random"));
                double ours = outcomes.get(0).leastShare(traffic);
                double stock = outcomes.get(1).leastShare(traffic);
                report.table(
                                stock == 100
                                        ? "Random mixes that stock serves in time"
                                        : "Random mixes that stock does not serve in time",
                                "Seed",
                                "Mix",
                                "Worst kind, in time",
                                "Without the extension")
                        .row(seed, mix.describe(), number(ours, 1, "%"), number(stock, 1, "%"));
                if (stock == 100) {
                    judged.add(ours);
                }
            }
        }
        double least = judged.stream().mapToDouble(share -> share).min().orElse(0);
        report.target(
                "no-harm/random, from seed " + rig.options.seed,
                "99% of each kind, wherever stock serves all",
                least,
                number(least, 1, "% at worst, in ") + judged.size() + " mixes of " + rounds,
                least >= 99);
    }

    private static List<Outcome> offer(Stage stage, RandomMix mix, List<Traffic> traffic) {
        stage.start(mix.setup());
        stage.warm(mix.resource(), mix.pool());
        try (TestDatabase.Hold pauses =
                mix.pause() == 0 ? () -> {} : Pauses.of(stage.fronts(), mix.pause(), RandomMix.PAUSE_PERIOD)) {
            return stage.offer(traffic.toArray(Traffic[]::new));
        }
    }
}
