package dev.curfew.methods;

import dev.curfew.deadline.Operations;
import dev.curfew.inbound.Endpoints;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;
import org.jboss.logging.Logger;

/** Hands what the build has found to the running application. */
@Recorder
public class MethodsRecorder {
    public void declare(List<String> withDefaultLimit, List<String> withoutIt) {
        Operations operations = Arc.container().instance(Operations.class).get();
        Endpoints endpoints = Arc.container().instance(Endpoints.class).get();
        withDefaultLimit.forEach(name -> endpoints.serve(operations.named(name)));
        withoutIt.forEach(name -> endpoints.serve(operations.namedWithoutDefault(name)));
    }

    public void leftAlone(String what) {
        Logger.getLogger(MethodsRecorder.class)
                .infof("Curfew leaves %s alone: only PostgreSQL's statements stop with their caller", what);
    }
}
