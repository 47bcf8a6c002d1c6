package dev.curfew.internal.reactive;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;
import java.util.function.Supplier;

/** Makes the creator of each PostgreSQL datasource's pool. It is loaded even where there is no such client. */
@Recorder
public class ReactiveRecorder {
    public Supplier<Object> creator(String datasource) {
        return () -> ConnectionPools.creator(datasource);
    }

    public void checkCreated(List<String> datasources) {
        datasources.forEach(Arc.container().instance(ConnectionPools.class).get()::checkCreated);
    }
}
