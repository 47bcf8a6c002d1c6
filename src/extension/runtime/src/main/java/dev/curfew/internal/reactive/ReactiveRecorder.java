package dev.curfew.postgres;

import io.quarkus.runtime.annotations.Recorder;
import java.util.function.Supplier;

/** Makes the creator of each PostgreSQL datasource's pool. It is loaded even where there is no such client. */
@Recorder
public class PostgresRecorder {
    public Supplier<Object> creator(String datasource) {
        return () -> ConnectionPools.creator(datasource);
    }
}
