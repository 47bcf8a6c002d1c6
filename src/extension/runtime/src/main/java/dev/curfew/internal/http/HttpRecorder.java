package dev.curfew.inbound;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** Hands what the build has found to the running application. */
@Recorder
public class InboundRecorder {
    public void declare(List<Declaration> methods, String frameworkPath) {
        Arc.container().instance(Endpoints.class).get().declare(methods, frameworkPath);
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
