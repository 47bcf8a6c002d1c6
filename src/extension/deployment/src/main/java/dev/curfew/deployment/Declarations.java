package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.deadline.Operations;
import dev.curfew.inbound.Declaration;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.processor.scanning.MethodScanner;
import org.jspecify.annotations.Nullable;

/** Makes an operation of every JAX-RS method, named by its {@code operationId} or else by its class and method. */
final class Declarations implements MethodScanner {
    private static final DotName CANCELLABLE = DotName.createSimple("org.jboss.resteasy.reactive.server.Cancellable");
    private static final DotName DESCRIPTION =
            DotName.createSimple("org.eclipse.microprofile.openapi.annotations.Operation");

    @Override
    public List<HandlerChainCustomizer> scan(MethodInfo method, ClassInfo resource, Map<String, Object> context) {
        // With an interface, the JAX-RS annotations are on one method and ours may be on the other.
        MethodInfo own = requireNonNullElse(resource.method(method.name(), method.parameterTypes()), method);
        var declared = new Declaration();
        declared.className = resource.name().toString();
        declared.noDeadline = Stream.of(own, method, resource, method.declaringClass())
                .anyMatch(target -> target.hasDeclaredAnnotation(NoDeadline.class));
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
        return List.of(declared);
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
    static List<Declaration> of(String root, ResteasyReactiveResourceMethodEntriesBuildItem methods) {
        Map<String, MethodInfo> firstByName = new HashMap<>();
        List<Declaration> all = new ArrayList<>();
        for (var entry : methods.getEntries()) {
            if (!(entry.getResourceMethod() instanceof ServerResourceMethod method) || method.getHttpMethod() == null) {
                continue;
            }
            for (HandlerChainCustomizer customizer : method.getHandlerChainCustomizers()) {
                if (customizer instanceof Declaration scanned) {
                    var declared = new Declaration();
                    declared.operation = scanned.operation;
                    declared.className = scanned.className;
                    declared.noDeadline = scanned.noDeadline;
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
