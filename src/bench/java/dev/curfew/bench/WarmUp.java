package dev.curfew.bench;

import dev.curfew.testing.Child;
import java.util.function.DoubleFunction;

/** Repeats bursts of load until the rate has stopped rising and the JIT compiler has gone quiet. */
final class WarmUp {
    private static final double BURST_SECONDS = 2;

    private WarmUp() {}

    /** Among twenty busy backends, the JIT compiler would need minutes. Only root may raise its priority. */
    static void favourCompiler(Child process, boolean favoured) {
        Shell.run("sh", "-c", """
                for task in $(grep -l Compiler /proc/%d/task/*/comm | cut -d/ -f5); do
                    renice -n %d -p $task || true
                done""".formatted(process.pid(), favoured ? -15 : 0));
    }

    /** A burst takes its length in seconds. */
    static void untilSteady(Rig rig, Server server, String what, DoubleFunction<Round> burst) {
        untilSteady(server, what, rig.options.warmUpSeconds, burst);
    }

    static void untilSteady(Server server, String what, double mostSeconds, DoubleFunction<Round> burst) {
        double best = 0;
        double compiled = server.compileSeconds();
        double spent = 0;
        favourCompiler(server.process(), true);
        boolean steady = false;
        while (!steady && spent < mostSeconds) {
            double rate = burst.apply(BURST_SECONDS).rate();
            double before = compiled;
            compiled = server.compileSeconds();
            steady = rate <= 1.03 * best && compiled - before < 0.1 * BURST_SECONDS;
            best = Math.max(best, rate);
            spent += BURST_SECONDS;
        }
        favourCompiler(server.process(), false);
        Report.progress(
                "%s, %s: %s after %.0f s, at %,.0f a second",
                server.name(), what, steady ? "warm" : "NOT STEADY", spent, best);
    }
}
