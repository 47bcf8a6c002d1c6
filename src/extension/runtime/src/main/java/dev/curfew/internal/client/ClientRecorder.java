package dev.curfew.internal.client;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;

/** Hands what the build has found to the running application. */
@Recorder
public class ClientRecorder {
    public void restClient(String configKey, List<String> methods) {
        Arc.container().instance(DownstreamRegistry.class).get().checkRestClient(configKey, methods);
    }
}
