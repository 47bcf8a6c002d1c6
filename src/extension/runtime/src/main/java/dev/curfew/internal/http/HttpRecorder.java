package dev.curfew.internal.http;

import dev.curfew.internal.scope.Announcements;
import dev.curfew.internal.telemetry.TimeoutAdvisor;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** Hands what the build has found to the running application. */
@Recorder
public class HttpRecorder {
    public void declare(List<EndpointMetadata> methods, String frameworkPath) {
        Arc.container().instance(Endpoints.class).get().declare(methods, frameworkPath);
    }

    public void doesNotCover(List<String> parts) {
        parts.forEach(Arc.container().instance(Announcements.class).get()::doesNotCover);
    }

    public Handler<RoutingContext> gate() {
        return Arc.container().instance(Gate.class).get()::admit;
    }

    public Handler<RoutingContext> failures() {
        return Arc.container().instance(Gate.class).get()::failed;
    }

    public Handler<RoutingContext> timeouts() {
        return Arc.container().instance(TimeoutAdvisor.class).get()::serve;
    }
}
