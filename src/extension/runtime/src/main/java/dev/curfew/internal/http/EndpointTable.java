package dev.curfew.internal.http;

import static java.util.Objects.requireNonNullElseGet;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.telemetry.OperationMeters;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints under one state of the settings, by which the gate knows a request's operation before Quarkus has routed
 * it. A request keeps the table that it arrived under.
 */
final class EndpointTable {
    final boolean isOff;

    /** If not, the gate leaves connections and event loops alone. */
    final boolean anyIsEnforced;

    /** Stands for a request whose operation is not known yet. It has the largest limit. */
    final Endpoint unrouted;

    private final Operations operations;
    private final Map<String, Operation> byName;
    private final Map<EndpointMetadata, Endpoint> matched = new ConcurrentHashMap<>();
    private final List<Endpoint> all;
    private final String frameworkPath;
    private final boolean anyHasLimit;

    EndpointTable(Operations operations, List<EndpointMetadata> methods, String frameworkPath, OperationMeters ofNone) {
        this.operations = operations;
        this.byName = operations.all();
        this.frameworkPath = frameworkPath;
        this.isOff = operations.areOff();
        all = methods.stream().map(this::of).toList();
        anyIsEnforced = all.stream().anyMatch(endpoint -> endpoint.operation().isEnforced());
        anyHasLimit = all.stream().anyMatch(endpoint -> endpoint.operation().hasLimit());
        long largest = all.stream()
                .filter(Endpoint::readsHeader)
                .mapToLong(endpoint -> endpoint.operation().limitMs())
                .max()
                .orElse(Budget.NONE);
        var any = new EndpointMetadata();
        unrouted = new Endpoint(any, operations.none().withLimit(largest), ofNone, new PathTemplate(any.path));
    }

    Endpoint of(EndpointMetadata method) {
        Endpoint known = matched.get(method);
        if (known == null) {
            Operation operation =
                    requireNonNullElseGet(byName.get(method.operation), () -> operations.named(method.operation));
            known = new Endpoint(method, operation, operations.meters(operation), new PathTemplate(method.path));
            matched.put(method, known);
        }
        return known;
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
        return sureTo(request, Endpoint::readsHeader) != null;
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
    List<String> methodsAt(String path) {
        return all.stream()
                .filter(endpoint -> !endpoint.declared().httpMethod.isEmpty()
                        && endpoint.path().matches(path))
                .map(endpoint -> endpoint.declared().httpMethod)
                .flatMap(method ->
                        method.equals("GET") ? Stream.of(method, "HEAD", "OPTIONS") : Stream.of(method, "OPTIONS"))
                .distinct()
                .sorted()
                .toList();
    }
}
