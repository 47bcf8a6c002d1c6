package dev.curfew.bench;

import io.vertx.core.Promise;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.HdrHistogram.Histogram;

/** Keeps a fixed number of requests in flight. It costs more than wrk, but speaks HTTP/2 and reads every answer. */
final class ClosedLoop {
    static final int IN_FLIGHT = 32;

    private final Callers callers;
    private final List<Workload> mix;
    private final Promise<Round> done;
    private final Histogram micros = new Histogram(3);
    private final long start = System.nanoTime();
    private final double seconds;
    private int running = IN_FLIGHT;
    private long wrong;

    private ClosedLoop(Callers callers, List<Workload> mix, double seconds, Promise<Round> done) {
        this.callers = callers;
        this.mix = mix;
        this.seconds = seconds;
        this.done = done;
    }

    static Round run(Callers callers, List<Workload> mix, double seconds) {
        return Callers.drive(done -> {
            var loop = new ClosedLoop(callers, mix, seconds, done);
            for (int i = 0; i < IN_FLIGHT; i++) {
                loop.next();
            }
        });
    }

    private void next() {
        long sent = System.nanoTime();
        double elapsed = (sent - start) / 1e9;
        if (elapsed >= seconds) {
            if (--running == 0) {
                done.complete(new Round(micros.getTotalCount() / elapsed, millis(50), millis(99), wrong));
            }
            return;
        }
        var random = ThreadLocalRandom.current();
        Workload workload = mix.get(random.nextInt(mix.size()));
        callers.send(workload.requests().apply(random.nextInt(workload.span())), 5_000)
                .onSuccess(answer -> {
                    if (answer.isRightFor(workload)) {
                        micros.recordValue((System.nanoTime() - sent) / 1_000);
                    } else if (wrong++ == 0) {
                        Report.progress("wrong answer to %s: %s", workload.name(), answer);
                    }
                    next();
                });
    }

    private double millis(double percentile) {
        return micros.getValueAtPercentile(percentile) / 1e3;
    }
}
