package dev.curfew.internal.client;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;

/** Hands what the build has found to the running application. */
@Recorder
public class ClientRecorder {
    public void claim(List<String> restClientKeys) {
        restClientKeys.forEach(
                Arc.container().instance(DownstreamRegistry.class).get()::peerIfNamed);
    }
}
