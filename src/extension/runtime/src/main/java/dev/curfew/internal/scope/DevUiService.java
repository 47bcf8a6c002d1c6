package dev.curfew.internal.scope;

import dev.curfew.internal.telemetry.TimeoutAdvisor;
import io.vertx.core.json.Json;
import java.util.Map;

/** What the page in the Dev UI shows. Both are JSON texts, which the application's own JSON settings cannot change. */
public class DevUiService {
    private final TimeoutAdvisor advisor;
    private final StopPaths stops;

    DevUiService(TimeoutAdvisor advisor, StopPaths stops) {
        this.advisor = advisor;
        this.stops = stops;
    }

    public String operations() {
        return advisor.json();
    }

    public String stops() {
        return Json.encode(stops.last().stream()
                .map(stop -> Map.of(
                        "at",
                        stop.at().toString(),
                        "requestId",
                        stop.requestId(),
                        "code",
                        stop.code(),
                        "path",
                        Hop.json(stop.path())))
                .toList());
    }
}
