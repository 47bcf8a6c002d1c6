package dev.curfew.inbound;

import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.Operation;
import dev.curfew.inbound.LatencyWindow.Summary;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.Vertx;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Serves {@code /q/timeouts}: each operation's p99 over the last two minutes, and the setting that follows from it. */
@Singleton
final class TimeoutAdvisor {
    private static final long WINDOW_MS = 120_000;
    private static final long MIN_SAMPLES = 1000;
    private static final long MIN_LIMIT_MS = 250;

    record Advice(
            double p99Ms,
            long samples,
            long cutShort,
            long limitMs,
            @Nullable String suggestion) {}

    void serve(@Observes ManagementInterface management, Vertx vertx, Endpoints endpoints, DeadlineSettings settings) {
        vertx.setPeriodic(
                WINDOW_MS / LatencyWindow.SLICES,
                timer -> endpoints.served().forEach(endpoint -> endpoint.window.slide()));
        long roundTripMs = settings.networkRtt().toMillis();
        management.router().get("/q/timeouts").handler(request -> {
            Map<String, Advice> all = new TreeMap<>();
            for (Endpoint endpoint : endpoints.served()) {
                Operation operation = endpoint.operation();
                all.put(
                        operation.name(),
                        advise(operation, endpoint.window.summary(), settings.p99Multiplier(), roundTripMs));
            }
            request.json(all);
        });
    }

    /** With over 1% cut short, the true p99 lies somewhere beyond the limit, so there is nothing to suggest. */
    static Advice advise(Operation operation, Summary seen, double multiplier, long roundTripMs) {
        long p99Ms = (long) Math.ceil(Math.max(1, Math.max(seen.p99Ms(), (MIN_LIMIT_MS - roundTripMs) / multiplier)));
        boolean sound = seen.samples() >= MIN_SAMPLES && seen.cutShort() * 100 <= seen.samples();
        String line = "curfew.operations." + operation.name() + ".p99=" + p99Ms + "ms";
        return new Advice(seen.p99Ms(), seen.samples(), seen.cutShort(), operation.limitMs(), sound ? line : null);
    }
}
