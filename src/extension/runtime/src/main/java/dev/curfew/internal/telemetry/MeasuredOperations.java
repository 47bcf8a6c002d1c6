package dev.curfew.internal.telemetry;

import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The meters of every operation that this process serves or runs. */
@Singleton
public final class MeasuredOperations {
    private final Map<String, OperationMeters> byName = new ConcurrentHashMap<>();
    private final Meters meters;

    MeasuredOperations(Meters meters) {
        this.meters = meters;
    }

    public OperationMeters of(String operation) {
        return byName.computeIfAbsent(operation, name -> new OperationMeters(name, meters));
    }

    public @Nullable OperationMeters find(String operation) {
        return byName.get(operation);
    }

    Collection<OperationMeters> all() {
        return byName.values();
    }
}
