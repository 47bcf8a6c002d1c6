package dev.curfew.internal.idempotent;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;

/** Hands the build's findings to {@link AbandonedKeys}. */
@Recorder
public class StepsRecorder {
    public void declare(List<String> beans) throws ClassNotFoundException {
        AbandonedKeys keys = Arc.container().instance(AbandonedKeys.class).get();
        for (String bean : beans) {
            keys.declare(Class.forName(bean, false, Thread.currentThread().getContextClassLoader()));
        }
    }
}
