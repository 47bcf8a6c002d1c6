package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Deadline;
import dev.curfew.deadline.NoDeadline;
import dev.curfew.internal.http.EndpointMetadata;
import dev.curfew.internal.idempotent.KeyedEndpoint;
import dev.curfew.internal.scope.Operations;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.Cancellable;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.processor.scanning.MethodScanner;
import org.jspecify.annotations.Nullable;

/** Makes an operation of every JAX-RS method, named by its {@code operationId} or else by its class and method. */
final class Declarations implements MethodScanner {
    private static final DotName CANCELLABLE = DotName.createSimple(Cancellable.class);
    private static final DotName DESCRIPTION =
            DotName.createSimple("org.eclipse.microprofile.openapi.annotations.Operation");

    @Override
    public List<HandlerChainCustomizer> scan(MethodInfo method, ClassInfo resource, Map<String, Object> context) {
        // With an interface, the JAX-RS annotations are on one method and ours may be on the other.
        MethodInfo own = requireNonNullElse(resource.method(method.name(), method.parameterTypes()), method);
        var declared = new EndpointMetadata();
        AnnotationInstance disabled = resource.declaredAnnotation(EndpointDisabled.class);
        if (disabled != null) {
            declared.disabledBy = disabled.value("name").asString();
            declared.disabledAt = disabled.value("stringValue").asString();
            declared.disabledByDefault = disabled.value("disableIfMissing") != null
                    && disabled.value("disableIfMissing").asBoolean();
        }
        declared.noDeadline = Stream.of(own, method, resource, method.declaringClass())
                .anyMatch(target -> target.hasDeclaredAnnotation(NoDeadline.class));
        declared.criticality = criticality(own, method, resource, method.declaringClass());
        declared.outlastsHangUp = Stream.of(own, method, resource, method.declaringClass())
                .map(target -> target.declaredAnnotation(CANCELLABLE))
                .filter(Objects::nonNull)
                .findFirst()
                .map(found -> found.value() != null && !found.value().asBoolean())
                .orElse(false);
        declared.operation = Operations.spell(Stream.of(own, method)
                .map(target -> target.declaredAnnotation(DESCRIPTION))
                .filter(described -> described != null && described.value("operationId") != null)
                .map(described -> described.value("operationId").asString())
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseGet(() -> operationName(method)));
        KeyedEndpoint keyed = IdempotentRules.endpoint(own, method, resource);
        declared.idempotent = keyed != null;
        return keyed == null ? List.of(declared) : List.of(declared, keyed);
    }

    /** What the first of them says in its {@link Deadline}, or empty. */
    static String criticality(AnnotationTarget... places) {
        return Stream.of(places)
                .map(place -> place.declaredAnnotation(Deadline.class))
                .filter(found -> found != null && found.value("criticality") != null)
                .map(found -> found.value("criticality").asEnum())
                .findFirst()
                .orElse("");
    }

    static String operationName(MethodInfo method) {
        return Operations.spell(method.declaringClass()
                        .name()
                        .withoutPackagePrefix()
                        .replaceFirst(".*\\$", "")
                        .replaceFirst("Resource$", "")
                + "-" + method.name());
    }

    /** Adds what only the finished scan knows: the HTTP method and the path. */
    static List<EndpointMetadata> of(String root, ResteasyReactiveResourceMethodEntriesBuildItem methods) {
        Map<String, MethodInfo> firstByName = new HashMap<>();
        List<EndpointMetadata> all = new ArrayList<>();
        for (var entry : methods.getEntries()) {
            if (!(entry.getResourceMethod() instanceof ServerResourceMethod method) || method.getHttpMethod() == null) {
                continue;
            }
            for (HandlerChainCustomizer customizer : method.getHandlerChainCustomizers()) {
                if (customizer instanceof EndpointMetadata scanned) {
                    var declared = new EndpointMetadata();
                    declared.operation = scanned.operation;
                    declared.disabledBy = scanned.disabledBy;
                    declared.disabledAt = scanned.disabledAt;
                    declared.disabledByDefault = scanned.disabledByDefault;
                    declared.noDeadline = scanned.noDeadline;
                    declared.idempotent = scanned.idempotent;
                    declared.criticality = scanned.criticality;
                    declared.outlastsHangUp = scanned.outlastsHangUp;
                    declared.httpMethod = method.getHttpMethod();
                    declared.path = path(root, entry.getBasicResourceClassInfo().getPath(), method.getPath());
                    all.add(declared);
                    MethodInfo first = firstByName.putIfAbsent(declared.operation, entry.getMethodInfo());
                    if (first != null && !first.equals(entry.getMethodInfo())) {
                        Logger.getLogger(Declarations.class)
                                .warnf(
                                        "%s#%s and %s#%s are both the operation %s, and share its limit and metrics. Give one an @Operation(operationId).",
                                        first.declaringClass(),
                                        first.name(),
                                        entry.getActualClassInfo(),
                                        entry.getMethodInfo().name(),
                                        declared.operation);
                    }
                }
            }
        }
        return all;
    }

    /** A sub-resource has no path of its own, so anything may come before. */
    private static String path(String root, @Nullable String classPath, @Nullable String methodPath) {
        return (classPath == null ? "{any:.*}" : root + "/" + classPath) + "/" + requireNonNullElse(methodPath, "");
    }
}
