package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Deadline;
import dev.curfew.deadline.NoDeadline;
import dev.curfew.internal.config.Tuning;
import dev.curfew.internal.http.EndpointMetadata;
import dev.curfew.internal.idempotent.KeyedEndpoint;
import dev.curfew.internal.scope.Operations;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.Cancellable;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.processor.scanning.MethodScanner;
import org.jspecify.annotations.Nullable;

/** Makes an operation of every JAX-RS method, named by its {@link Deadline}, its {@code operationId}, or else its class and method. */
final class Declarations implements MethodScanner {
    private static final DotName CANCELLABLE = DotName.createSimple(Cancellable.class);
    private static final DotName DESCRIPTION =
            DotName.createSimple("org.eclipse.microprofile.openapi.annotations.Operation");

    private final IndexView index;

    Declarations(IndexView index) {
        this.index = index;
    }

    /** The method that runs. With an interface, the JAX-RS annotations are on another, and ours may be on either. */
    static MethodInfo implementation(MethodInfo method, ClassInfo resource, IndexView index) {
        return Stream.iterate(
                        resource,
                        Objects::nonNull,
                        type -> type.superName() == null ? null : index.getClassByName(type.superName()))
                .map(type -> type.method(method.name(), method.parameterTypes()))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(method);
    }

    /** Where an endpoint's annotations may stand, the nearest first. */
    static List<AnnotationTarget> places(MethodInfo method, ClassInfo resource, IndexView index) {
        MethodInfo own = implementation(method, resource, index);
        return List.of(own, method, resource, own.declaringClass(), method.declaringClass());
    }

    @Override
    public List<HandlerChainCustomizer> scan(MethodInfo method, ClassInfo resource, Map<String, Object> context) {
        MethodInfo own = implementation(method, resource, index);
        List<AnnotationTarget> places = places(method, resource, index);
        var declared = new EndpointMetadata();
        AnnotationInstance disabled = resource.declaredAnnotation(EndpointDisabled.class);
        if (disabled != null) {
            declared.disabledBy = disabled.value("name").asString();
            declared.disabledAt = disabled.value("stringValue").asString();
            declared.disabledByDefault = disabled.value("disableIfMissing") != null
                    && disabled.value("disableIfMissing").asBoolean();
        }
        declared.noDeadline = places.stream().anyMatch(target -> target.hasDeclaredAnnotation(NoDeadline.class));
        declared.annotated = annotated(places.toArray(AnnotationTarget[]::new));
        declared.outlastsHangUp = places.stream()
                .map(target -> target.declaredAnnotation(CANCELLABLE))
                .filter(Objects::nonNull)
                .findFirst()
                .map(found -> found.value() != null && !found.value().asBoolean())
                .orElse(false);
        declared.operation = ownName(own, method)
                .orElseGet(() -> Operations.spell(Stream.of(own, method)
                        .map(target -> target.declaredAnnotation(DESCRIPTION))
                        .filter(described -> described != null && described.value("operationId") != null)
                        .map(described -> described.value("operationId").asString())
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElseGet(
                                () -> derivedName(method, resource, own.declaringClass(), method.declaringClass()))));
        KeyedEndpoint keyed = IdempotentRules.endpoint(own, method, resource);
        declared.idempotent = keyed != null;
        return keyed == null ? List.of(declared) : List.of(declared, keyed);
    }

    /** The members of their {@link Deadline}s but for the name, each from the first that has it. A bad one fails the build. */
    static Map<String, String> annotated(AnnotationTarget... places) {
        Map<String, String> members = new HashMap<>();
        for (AnnotationTarget place : places) {
            AnnotationInstance found = place.declaredAnnotation(Deadline.class);
            if (found != null) {
                found.values().forEach(member -> members.putIfAbsent(member.name(), member.asString()));
                Tuning.parse(members, member -> "The " + member + " in @Deadline on " + place);
            }
        }
        members.remove("name");
        return members;
    }

    /** The name in the first {@link Deadline} that has one. */
    static Optional<String> ownName(AnnotationTarget... places) {
        return Stream.of(places)
                .map(place -> place.declaredAnnotation(Deadline.class))
                .filter(found -> found != null && found.value("name") != null)
                .map(found -> {
                    String name =
                            Operations.spell(found.value("name").asString().strip());
                    if (!name.matches("[a-z0-9]([a-z0-9-]*[a-z0-9])?")) {
                        throw new ConfigurationException("The name in @Deadline on " + found.target()
                                + " must be Latin letters, digits and dashes.");
                    }
                    return name;
                })
                .findFirst();
    }

    static String operationName(MethodInfo method) {
        return ownName(method).orElseGet(() -> derivedName(method, method.declaringClass()));
    }

    /** Generated classes, such as those of REST Data with Panache, end in a hash that a change of the source may change. */
    private static String derivedName(MethodInfo method, ClassInfo... classes) {
        String type = method.declaringClass()
                .name()
                .withoutPackagePrefix()
                .replaceFirst(".*\\$", "")
                .replaceFirst("(JaxRs|Impl)?_[0-9a-f]{32,}$", "")
                .replaceFirst("Resource$", "");
        return Operations.spell(ownName(classes).orElse(type) + "-" + method.name());
    }

    /** Adds what only the finished scan knows: the HTTP method and the path. */
    static List<EndpointMetadata> of(String root, ResteasyReactiveResourceMethodEntriesBuildItem methods) {
        Map<String, ResteasyReactiveResourceMethodEntriesBuildItem.Entry> firstByName = new HashMap<>();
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
                    declared.annotated = scanned.annotated;
                    declared.outlastsHangUp = scanned.outlastsHangUp;
                    declared.httpMethod = method.getHttpMethod();
                    declared.path = path(root, entry.getBasicResourceClassInfo().getPath(), method.getPath());
                    all.add(declared);
                    var first = firstByName.putIfAbsent(declared.operation, entry);
                    if (first != null
                            && !(first.getMethodInfo().equals(entry.getMethodInfo())
                                    && first.getActualClassInfo()
                                            .name()
                                            .equals(entry.getActualClassInfo().name()))) {
                        Logger.getLogger(Declarations.class)
                                .warnf(
                                        "%s#%s and %s#%s are both the operation %s, and share its limit and metrics. Give one a @Deadline(name).",
                                        first.getActualClassInfo(),
                                        first.getMethodInfo().name(),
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
