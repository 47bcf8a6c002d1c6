package dev.curfew.bench;

import static org.awaitility.Awaitility.await;

import dev.curfew.testing.Http;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.concurrent.Callable;

/** How long work goes on once nobody waits for it. Looking takes time too, so the figures are upper bounds. */
final class Stopping {
    private static final int TRIES = 10;

    private Stopping() {}

    /** The path starts work that would never end, and the condition sees that work where it runs. */
    static void measure(String client, Server server, String path, Callable<Boolean> working, Report report) {
        double hangUp = 0;
        double expiry = 0;
        for (int i = 0; i < TRIES; i++) {
            try (Wire caller = Http.at(server.port()).get(path).open()) {
                millisUntil(working);
            }
            hangUp = Math.max(hangUp, millisUntil(() -> !working.call()));

            var answer = Http.at(server.port()).get(path).timeoutMs(300).sendAsync();
            millisUntil(working);
            answer.join().expect(504);
            expiry = Math.max(expiry, millisUntil(() -> !working.call()));
        }
        report.target(
                "The slowest stop of `" + client + "`, after a hang-up and after a 504",
                "within 200 ms",
                hangUp,
                Report.millis(hangUp) + ", " + Report.millis(expiry),
                Math.max(hangUp, expiry) <= 200);
    }

    private static double millisUntil(Callable<Boolean> condition) {
        long start = System.nanoTime();
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(condition);
        return (System.nanoTime() - start) / 1e6;
    }
}
