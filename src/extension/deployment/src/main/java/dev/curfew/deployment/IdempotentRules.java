package dev.curfew.deployment;

import static java.util.Objects.requireNonNull;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.idempotency.Step;
import dev.curfew.internal.idempotent.KeyedEndpoint;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HEAD;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;
import org.jspecify.annotations.Nullable;

/** Fails the build, with the reason, for a use of {@link Idempotent} or {@link Step} that could not be atomic. */
final class IdempotentRules {
    static final String WITH_TRANSACTION = "io.quarkus.hibernate.reactive.panache.common.WithTransaction";

    private static final DotName TRANSACTIONAL = DotName.createSimple("jakarta.transaction.Transactional");
    private static final Pattern ENDS_LATER =
            Pattern.compile(".*[.$](Multi|RestMulti|Publisher|CompletionStage|CompletableFuture|Future)");

    private IdempotentRules() {}

    static boolean isReactive(MethodInfo method) {
        return method.returnType().name().equals(DotName.createSimple(Uni.class));
    }

    /**
     * Null if the endpoint is not idempotent.
     *
     * @param own the method that runs
     * @param declared the one with the JAX-RS annotations, which may be an interface's
     */
    static @Nullable KeyedEndpoint endpoint(MethodInfo own, MethodInfo declared, ClassInfo resource) {
        AnnotationInstance found = own.declaredAnnotation(Idempotent.class);
        if (found == null) {
            require(
                    !declared.hasDeclaredAnnotation(Idempotent.class),
                    declared,
                    "must stand on the method that runs, in " + resource.name());
            return null;
        }
        requireInterceptable(own, resource);
        require(
                Stream.of(GET.class, HEAD.class).noneMatch(declared::hasDeclaredAnnotation),
                own,
                "is for writes, and not for GET or HEAD");
        require(
                declared.parameters().stream()
                        .noneMatch(parameter -> parameter.hasDeclaredAnnotation(Suspended.class)
                                || parameter
                                        .type()
                                        .name()
                                        .withoutPackagePrefix()
                                        .equals("SseEventSink")),
                own,
                "must return its answer, so that it can be stored");
        if (isReactive(own)) {
            AnnotationInstance transaction = nearest(own, resource, DotName.createSimple(WITH_TRANSACTION));
            require(
                    transaction != null,
                    own,
                    "returns a Uni, so it must be @WithTransaction, in which the key commits");
            require(
                    transaction != null && transaction.values().isEmpty(),
                    own,
                    "needs the ordinary session of the default persistence unit");
        } else {
            require(
                    !own.hasDeclaredAnnotation(NonBlocking.class),
                    own,
                    "needs a thread that may block, or else a Uni and @WithTransaction");
        }
        var keyed = new KeyedEndpoint();
        keyed.required =
                found.value("required") == null || found.value("required").asBoolean();
        keyed.anonymous =
                found.value("anonymous") != null && found.value("anonymous").asBoolean();
        return keyed;
    }

    static void checkStep(MethodInfo step, Set<String> names, IndexView index) {
        AnnotationInstance declared = step.declaredAnnotation(Step.class);
        String name = declared.value("name").asString();
        require(name.matches("[\\w.-]+"), step, "needs a name of letters, digits, dots and dashes");
        require(names.add(name), step, "has the name " + name + ", as another step has");
        requireInterceptable(step, step.declaringClass());
        require(!isReactive(step), step, "commits when it returns, so it must block");

        List<Type> result = step.returnType().kind() == Type.Kind.VOID ? List.of() : List.of(step.returnType());
        String abandoned = declared.value("abandoned").asString();
        MethodInfo ends = step.declaringClass().method(abandoned, result);
        require(
                ends != null
                        && ends.returnType().name().equals(DotName.createSimple(Response.class))
                        && !Modifier.isPrivate(ends.flags()),
                step,
                "needs the method Response " + abandoned + "(" + (result.isEmpty() ? "" : result.get(0))
                        + ") beside it, not private");
        requireJoining(requireNonNull(ends), step.declaringClass());
        require(
                index.getAllKnownSubclasses(step.declaringClass().name()).isEmpty(),
                step,
                "must be in a class that has no subclass, so that one bean gives its keys up");
        AnnotationTarget guarded = ends.declaredAnnotations().stream().anyMatch(IdempotentRules::isSecurity)
                ? ends
                : step.declaringClass();
        require(
                guarded.declaredAnnotations().stream()
                        .noneMatch(found ->
                                isSecurity(found) && !found.name().local().equals("PermitAll")),
                ends,
                "runs with nobody signed in, so it needs @PermitAll");
    }

    /** The annotation is not inherited by a method that overrides it, not even through generics. */
    static void requireNoOverride(MethodInfo method, IndexView index) {
        DotName type = method.declaringClass().name();
        Stream.concat(index.getAllKnownSubclasses(type).stream(), index.getAllKnownImplementations(type).stream())
                .flatMap(below -> below.methods().stream())
                .filter(other -> other.name().equals(method.name())
                        && other.descriptorParameterTypes().equals(method.descriptorParameterTypes()))
                .forEach(other -> require(
                        other.hasDeclaredAnnotation(Idempotent.class),
                        method,
                        "must stand on the method that runs, in "
                                + other.declaringClass().name()));
    }

    private static void requireInterceptable(MethodInfo method, ClassInfo bean) {
        require(!Modifier.isAbstract(method.flags()), method, "must stand on the method that runs");
        require(
                !Modifier.isPrivate(method.flags()) && !Modifier.isStatic(method.flags()) && !bean.isRecord(),
                method,
                "must not be private, static or a record's");
        require(
                !ENDS_LATER.matcher(method.returnType().name().toString()).matches(),
                method,
                "must not return a stream or a future, which would end after its transaction");
        requireJoining(method, bean);
    }

    private static boolean isSecurity(AnnotationInstance annotation) {
        return Set.of("PermitAll", "DenyAll", "RolesAllowed", "Authenticated", "PermissionsAllowed")
                .contains(annotation.name().local());
    }

    private static void requireJoining(MethodInfo method, ClassInfo bean) {
        require(
                nearest(method, bean, DotName.createSimple("io.quarkus.narayana.jta.runtime.TransactionConfiguration"))
                        == null,
                method,
                "only joins the key's transaction, so it can have no @TransactionConfiguration");
        AnnotationInstance transactional = nearest(method, bean, TRANSACTIONAL);
        String type = transactional == null || transactional.value() == null
                ? "REQUIRED"
                : transactional.value().asEnum();
        require(
                Set.of("REQUIRED", "MANDATORY", "SUPPORTS").contains(type),
                method,
                "is " + type + ", so its work would not commit with the key");
    }

    private static @Nullable AnnotationInstance nearest(MethodInfo method, ClassInfo bean, DotName name) {
        return Stream.of(method, bean, method.declaringClass())
                .map(place -> place.declaredAnnotation(name))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    static void require(boolean condition, AnnotationTarget place, String otherwise) {
        if (!condition) {
            String kind = place.hasDeclaredAnnotation(Step.class)
                    ? "@Step "
                    : place.hasDeclaredAnnotation(Idempotent.class) ? "@Idempotent " : "";
            String name = place instanceof MethodInfo method
                    ? method.declaringClass().name() + "#" + method.name()
                    : place.toString();
            throw new IllegalStateException("Curfew: " + kind + name + " " + otherwise + ".");
        }
    }
}
