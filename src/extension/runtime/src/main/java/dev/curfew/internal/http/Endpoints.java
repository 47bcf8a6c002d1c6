package dev.curfew.internal.http;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.Operations.Takes;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.internal.telemetry.OperationMeters;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link EndpointTable} in step with the settings. */
@Singleton
public final class Endpoints {
    private final Operations operations;
    private final OperationMeters ofNone;
    private volatile @Nullable EndpointTable table;

    Endpoints(Operations operations, Meters meters) {
        this.operations = operations;
        this.ofNone = new OperationMeters("none", meters);
    }

    /** Called once, before the server starts. Health checks and their like are under the framework's path. */
    void declare(List<EndpointMetadata> methods, String frameworkPath) {
        // Settings may name a disabled one too.
        methods.forEach(method -> operations.declare(
                method.operation, method.annotated, method.noDeadline ? Takes.NO_LIMIT : Takes.ANY_LIMIT));
        List<EndpointMetadata> enabled =
                methods.stream().filter(method -> !method.isDisabled()).toList();
        operations.follow(() -> table = new EndpointTable(operations, enabled, frameworkPath, ofNone));
    }

    EndpointTable table() {
        return requireNonNull(table);
    }

    /** The HTTP methods of the endpoints at a path. */
    public List<String> methodsAt(String path) {
        return table().methodsAt(path);
    }
}
