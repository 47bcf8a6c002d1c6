package dev.curfew.internal.telemetry;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.telemetry.LatencyWindow.Summary;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Serves {@code /q/timeouts}: each operation's p99 over the last two minutes, and the setting that follows from it. */
@Singleton
public final class TimeoutAdvisor {
    private static final long WINDOW_MS = 120_000;
    private static final long MIN_SAMPLES = 1000;
    private static final long MIN_LIMIT_MS = 250;

    record Advice(
            double p99Ms,
            long samples,
            long cutShort,
            @Nullable Long limitMs,
            @Nullable String suggestion) {}

    private final Vertx vertx;
    private final MeasuredOperations operations;
    private final DeadlineConfig settings;
    private final long timer;

    TimeoutAdvisor(Vertx vertx, MeasuredOperations operations, DeadlineConfig settings) {
        this.vertx = vertx;
        this.operations = operations;
        this.settings = settings;
        timer = vertx.setPeriodic(
                WINDOW_MS / LatencyWindow.SLICES, tick -> operations.all().forEach(served -> served.window.slide()));
    }

    @PreDestroy
    void stop() {
        vertx.cancelTimer(timer);
    }

    /** Not through the application's own mapper, whose settings could rename or leave out members. */
    public void serve(RoutingContext request) {
        Map<String, Object> all = new TreeMap<>();
        for (OperationMeters served : operations.all()) {
            Advice advice = advise(
                    served.name,
                    served.limitMs,
                    served.window.summary(),
                    settings.p99Multiplier(),
                    settings.networkRtt().toMillis());
            all.put(served.name, advice);
        }
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .end(new ObjectMapper().valueToTree(all).toString());
    }

    /** With over 1% cut short, the true p99 lies somewhere beyond the limit, so there is nothing to suggest. */
    static Advice advise(String operation, @Nullable Long limitMs, Summary seen, double multiplier, long roundTripMs) {
        long p99Ms = (long) Math.ceil(Math.max(1, Math.max(seen.p99Ms(), (MIN_LIMIT_MS - roundTripMs) / multiplier)));
        boolean sound = seen.samples() >= MIN_SAMPLES && seen.cutShort() * 100 <= seen.samples();
        String line = "curfew.operations." + operation + ".p99=" + p99Ms + "ms";
        return new Advice(seen.p99Ms(), seen.samples(), seen.cutShort(), limitMs, sound ? line : null);
    }
}
