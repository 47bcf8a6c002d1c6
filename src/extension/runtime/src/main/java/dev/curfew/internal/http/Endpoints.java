package dev.curfew.inbound;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Operation;
import dev.curfew.deadline.Operations;
import dev.curfew.settings.OptionalService;
import dev.curfew.telemetry.Meters;
import io.quarkus.arc.All;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's JAX-RS methods, and the meters of every operation that is served. */
@Singleton
public final class Endpoints {

    private final Map<String, OperationMeters> served = new ConcurrentHashMap<>();
    private final Operations operations;
    private final List<OptionalService> services;
    private final Meters meters;
    private List<Endpoint> all = List.of();
    private String frameworkPath = "/q/";
    private @Nullable OperationMeters unrouted;
    private boolean anyHasLimit;

    Endpoints(Operations operations, @All List<OptionalService> services, Meters meters) {
        this.operations = operations;
        this.services = services;
        this.meters = meters;
    }

    /** Called once, before the server starts. Health checks and their like are under the framework's path. */
    void declare(List<Declaration> methods, String frameworkPath) {
        this.frameworkPath = frameworkPath;
        all = methods.stream().map(this::of).filter(Endpoint::on).toList();

        anyHasLimit = all.stream().anyMatch(endpoint -> endpoint.operation().hasLimit());
        long largest = all.stream()
                .filter(endpoint -> !endpoint.declared().noDeadline)
                .mapToLong(endpoint -> endpoint.operation().limitMs())
                .max()
                .orElse(Budget.NONE);
        Operation none = operations.none();
        unrouted = new OperationMeters(
                new Operation(none.name(), largest, none.maxStatementMs(), none.cleanUpMs()), meters);
    }

    Endpoint of(Declaration method) {
        boolean on = services.stream()
                .noneMatch(service -> !service.on() && method.className.startsWith(service.javaPackage() + "."));
        Operation operation = method.noDeadline
                ? operations.namedWithoutDefault(method.operation)
                : operations.named(method.operation);
        OperationMeters measured = on ? serve(operation) : new OperationMeters(operation, new Meters());
        return new Endpoint(method, measured, new PathShape(method.path), on);
    }

    /** Gives the operation its meters and its entry in {@code /q/timeouts}. */
    public OperationMeters serve(Operation operation) {
        return served.computeIfAbsent(operation.name(), name -> {
            if (operation.hasLimit()) {
                meters.gauge("curfew.limit.seconds", () -> operation.limitMs() / 1000.0, "operation", name);
            }
            return new OperationMeters(operation, meters);
        });
    }

    public @Nullable OperationMeters served(String operation) {
        return served.get(operation);
    }

    Collection<OperationMeters> served() {
        return served.values();
    }

    /** Stands for a request whose operation is not known yet. It has the largest limit. */
    OperationMeters unrouted() {
        return requireNonNull(unrouted);
    }

    /**
     * Before routing: the endpoint that the request is for, if it is sure to have a deadline. Where paths overlap, it is a
     * stand-in whose operation is {@link #unrouted}.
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
                found = found == null || found.meters().equals(endpoint.meters())
                        ? endpoint
                        : new Endpoint(endpoint.declared(), unrouted(), endpoint.path(), true);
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
