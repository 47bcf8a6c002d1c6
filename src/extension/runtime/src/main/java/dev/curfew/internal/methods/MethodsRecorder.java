package dev.curfew.internal.methods;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.scope.Operations;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** Hands what the build has found to the running application. */
@Recorder
public class MethodsRecorder {
    public void declare(List<String> withDefaultLimit, List<String> withoutIt, Map<String, String> classes) {
        Operations operations = Arc.container().instance(Operations.class).get();

        classes.forEach((name, criticality) -> operations.annotate(name, Criticality.valueOf(criticality)));
        withDefaultLimit.forEach(name -> operations.meters(operations.named(name)));
        withoutIt.forEach(name -> operations.meters(operations.namedWithoutDefault(name)));
    }

    public void leftAlone(String what) {
        Logger.getLogger(MethodsRecorder.class)
                .infof("Curfew leaves %s alone: only PostgreSQL's statements stop with their caller", what);
    }
}
