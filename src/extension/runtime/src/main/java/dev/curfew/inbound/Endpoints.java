package dev.curfew.inbound;

import dev.curfew.deadline.Operation;
import dev.curfew.deadline.Operations;
import dev.curfew.settings.Part;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.All;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes an operation of every JAX-RS method, named by its {@code operationId} or else by its class and method. */
@Singleton
final class Endpoints {
    private final Map<Method, Endpoint> byMethod = new ConcurrentHashMap<>();
    private final Map<String, Endpoint> byName = new ConcurrentHashMap<>();
    private final Operations operations;
    private final List<Part> parts;
    private final MeterRegistry metrics;
    /** Stands for a request whose operation is not known yet. It has the largest limit. */
    final Endpoint unrouted;

    Endpoints(BeanManager beans, Operations operations, @All List<Part> parts, MeterRegistry metrics) {
        this.operations = operations;
        this.parts = parts;
        this.metrics = metrics;
        long largest = beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .flatMap(bean -> bean.getTypes().stream())
                .filter(type -> type instanceof Class<?> resource && resource.isAnnotationPresent(Path.class))
                .flatMap(type -> Arrays.stream(((Class<?>) type).getMethods()))
                .filter(method -> Arrays.stream(method.getAnnotations())
                        .anyMatch(verb -> verb.annotationType().isAnnotationPresent(HttpMethod.class)))
                .map(this::of)
                .filter(Endpoint::isOn)
                .mapToLong(endpoint -> endpoint.operation().limitMs())
                .max()
                .orElseThrow();
        unrouted = new Endpoint(new Operation("none", largest), false, metrics);
    }

    /** Resources are made now, so that one that lacks a setting stops the start and not its first request. */
    void makeResources(@Observes StartupEvent start, BeanManager beans) {
        for (Bean<?> bean : beans.getBeans(Object.class, Any.Literal.INSTANCE)) {
            if (bean.getScope() == Singleton.class && bean.getBeanClass().isAnnotationPresent(Path.class)) {
                beans.getReference(bean, Object.class, beans.createCreationalContext(bean));
            }
        }
    }

    Endpoint of(Method method) {
        Endpoint known = byMethod.get(method);
        return known != null ? known : byMethod.computeIfAbsent(method, this::declare);
    }

    List<Endpoint> served() {
        return byName.values().stream().filter(Endpoint::isOn).toList();
    }

    private Endpoint declare(Method method) {
        String owner = method.getDeclaringClass().getName();
        boolean on = parts.stream().noneMatch(part -> !part.on() && owner.startsWith(part.javaPackage() + "."));
        return byName.computeIfAbsent(name(method), name -> new Endpoint(operations.named(name), on, metrics));
    }

    /** Lower case with dashes, so that every name can be written as an environment variable. */
    private static String name(Method method) {
        var described = method.getAnnotation(org.eclipse.microprofile.openapi.annotations.Operation.class);
        String name = described == null || described.operationId().isEmpty()
                ? method.getDeclaringClass().getSimpleName().replaceFirst("Resource$", "") + "-" + method.getName()
                : described.operationId();
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "-").toLowerCase(Locale.ROOT);
    }
}
