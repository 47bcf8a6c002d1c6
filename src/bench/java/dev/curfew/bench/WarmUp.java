package dev.curfew.bench;

import java.util.function.DoubleFunction;

/** Repeats bursts of load until the rate has stopped rising and the JIT compiler has gone quiet. */
final class WarmUp {
    private static final double BURST_SECONDS = 2;

    private WarmUp() {}

    /** A burst takes its length in seconds. */
    static void untilSteady(Rig rig, Server server, String what, DoubleFunction<Round> burst) {
        double best = 0;
        double compiled = server.compileSeconds();
        double spent = 0;
        server.favourCompiler(true);
        boolean steady = false;
        while (!steady && spent < rig.options.warmUpSeconds) {
            double rate = burst.apply(BURST_SECONDS).rate();
            double before = compiled;
            compiled = server.compileSeconds();
            steady = rate <= 1.03 * best && compiled - before < 0.1 * BURST_SECONDS;
            best = Math.max(best, rate);
            spent += BURST_SECONDS;
        }
        server.favourCompiler(false);
        Report.progress(
                "%s, %s: %s after %.0f s, at %,.0f a second",
                server.name(), what, steady ? "warm" : "NOT STEADY", spent, best);
    }
}
