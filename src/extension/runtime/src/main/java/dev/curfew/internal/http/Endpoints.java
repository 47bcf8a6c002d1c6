package dev.curfew.internal.http;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.internal.telemetry.OperationMeters;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's JAX-RS methods, by which the gate knows a request's operation before Quarkus has routed it. */
@Singleton
public final class Endpoints {

    private final Operations operations;
    private final Meters meters;
    private List<Endpoint> all = List.of();
    private String frameworkPath = "/q/";
    private @Nullable Endpoint unrouted;
    private boolean anyHasLimit;

    Endpoints(Operations operations, Meters meters) {
        this.operations = operations;

        this.meters = meters;
    }

    /** Called once, before the server starts. Health checks and their like are under the framework's path. */
    void declare(List<EndpointMetadata> methods, String frameworkPath) {
        this.frameworkPath = frameworkPath;
        methods.forEach(this::operationOf); // Settings may name a disabled one too.
        all = methods.stream()
                .filter(method -> !method.isDisabled())
                .map(this::of)
                .toList();

        anyHasLimit = all.stream().anyMatch(endpoint -> endpoint.operation().hasLimit());
        long largest = all.stream()
                .filter(endpoint -> !endpoint.declared().noDeadline)
                .mapToLong(endpoint -> endpoint.operation().limitMs())
                .max()
                .orElse(Budget.NONE);
        Operation none = operations.none().withLimit(largest);
        var any = new EndpointMetadata();
        unrouted = new Endpoint(any, none, new OperationMeters(none.name(), null, meters), new PathTemplate(any.path));
    }

    Endpoint of(EndpointMetadata method) {
        Operation operation = operationOf(method);
        return new Endpoint(method, operation, operations.meters(operation), new PathTemplate(method.path));
    }

    private Operation operationOf(EndpointMetadata method) {
        if (!method.criticality.isEmpty()) {
            operations.annotate(method.operation, Criticality.valueOf(method.criticality));
        }
        return method.noDeadline
                ? operations.namedWithoutDefault(method.operation)
                : operations.named(method.operation);
    }

    /** Stands for a request whose operation is not known yet. It has the largest limit. */
    Endpoint unrouted() {
        return requireNonNull(unrouted);
    }

    /**
     * Before routing: the endpoint that the request is for, if it is sure to have a deadline. Where paths overlap, all must
     * be, and it is the one with the most fixed characters, as in JAX-RS.
     */
    @Nullable
    Endpoint sureOfDeadline(RoutingContext request, long offerMs) {
        return sureTo(request, endpoint -> endpoint.hasDeadline(offerMs));
    }

    /** Before routing: whether the request is sure to be for an endpoint that reads the timeout header. */
    boolean sureToReadHeader(RoutingContext request) {
        return sureTo(request, endpoint -> !endpoint.declared().noDeadline) != null;
    }

    /** A path that matches nearly anything may as well be a static file's or a route's, so routing has to tell. */
    private @Nullable Endpoint sureTo(RoutingContext request, Predicate<Endpoint> condition) {
        String method = request.request().method().name();
        String path = request.normalizedPath();
        if (path.startsWith(frameworkPath)) {
            return null;
        }
        Endpoint found = null;
        for (Endpoint endpoint : all) {
            if (endpoint.mayServe(method, path)) {
                if (!condition.test(endpoint) || endpoint.path().isOpenAtStart()) {
                    return null;
                }
                found = found == null || endpoint.path().fixedCharacters > found.path().fixedCharacters
                        ? endpoint
                        : found;
            }
        }
        return found;
    }

    boolean anyHasLimit() {
        return anyHasLimit;
    }

    /** The HTTP methods of the endpoints at a path. */
    public List<String> methodsAt(String path) {
        return all.stream()
                .filter(endpoint -> endpoint.path().matches(path))
                .map(endpoint -> endpoint.declared().httpMethod)
                .flatMap(method ->
                        method.equals("GET") ? Stream.of(method, "HEAD", "OPTIONS") : Stream.of(method, "OPTIONS"))
                .distinct()
                .sorted()
                .toList();
    }
}
