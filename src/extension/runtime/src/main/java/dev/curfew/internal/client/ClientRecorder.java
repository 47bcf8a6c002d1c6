package dev.curfew.outbound;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;

/** Hands what the build has found to the running application. */
@Recorder
public class OutboundRecorder {
    public void claim(List<String> restClientKeys) {
        restClientKeys.forEach(Arc.container().instance(Downstreams.class).get()::peerIfNamed);
    }
}
