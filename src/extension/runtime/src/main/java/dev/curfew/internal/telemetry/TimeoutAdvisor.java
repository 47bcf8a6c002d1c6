package dev.curfew.internal.telemetry;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.telemetry.LatencyWindow.Summary;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Serves {@code /q/timeouts}: each operation's p99 over the last two minutes, and the setting that follows from it. */
@Singleton
public final class TimeoutAdvisor {
    private static final long WINDOW_MS = 120_000;

    private static final long MIN_LIMIT_MS = 250;

    record Advice(
            String mode,
            String criticality,
            double p99Ms,
            long samples,
            long cutShort,
            @Nullable Long limitMs,
            long wouldStop,
            long wastedMs,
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

    public void serve(RoutingContext request) {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .end(json());
    }

    /** Not through the application's own mapper, whose settings could rename or leave out members. */
    public String json() {
        Map<String, Advice> all = new TreeMap<>();
        for (OperationMeters served : operations.all()) {
            OperationMeters.InForce now = served.inForce;
            Summary seen = served.window.summary();
            all.put(
                    served.name,
                    new Advice(
                            now.mode().name().toLowerCase(Locale.ROOT),
                            now.criticality().name().toLowerCase(Locale.ROOT),
                            seen.p99Ms(),
                            seen.samples(),
                            seen.cutShort(),
                            now.limitMs(),
                            served.wouldStop.sum(),
                            served.wastedNanos.sum() / 1_000_000,
                            suggest(
                                    served.name,
                                    seen,
                                    settings.p99Multiplier(),
                                    settings.networkRtt().toMillis())));
        }
        return new ObjectMapper().valueToTree(all).toString();
    }

    /** With over 1% cut short, the true p99 lies somewhere beyond the limit, and only observing can find it. */
    static @Nullable String suggest(String operation, Summary seen, double multiplier, long roundTripMs) {
        String prefix = "curfew.operations." + (operation.contains(".") ? '"' + operation + '"' : operation);
        if (seen.cutShort() * 100 > seen.samples()) {
            return prefix + ".mode=observe";
        }
        long p99Ms = (long) Math.ceil(Math.max(1, Math.max(seen.p99Ms(), (MIN_LIMIT_MS - roundTripMs) / multiplier)));
        return seen.samples() < LatencyWindow.ENOUGH ? null : prefix + ".p99=" + p99Ms + "ms";
    }
}
