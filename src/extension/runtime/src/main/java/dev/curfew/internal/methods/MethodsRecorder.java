package dev.curfew.internal.methods;

import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.Operations.Takes;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands what the build has found to the running application. */
@Recorder
public class MethodsRecorder {
    /** Takes the members of its annotation, and for a gRPC method the name that it is looked up by. */
    public void declare(String name, Map<String, String> annotated, @Nullable String grpcName) {
        Operations operations = Arc.container().instance(Operations.class).get();
        operations.meters(operations.declare(name, annotated, grpcName == null ? Takes.OWN_LIMIT : Takes.ANY_LIMIT));
        if (grpcName != null) {
            operations.alias(grpcName, name);
        }
    }
}
