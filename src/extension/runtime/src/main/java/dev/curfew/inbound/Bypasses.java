package dev.curfew.inbound;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stops the start if the application holds a client that knows nothing of deadlines. */
@Singleton
final class Bypasses {
    private static final String USE_DOWNSTREAM = "Inject dev.curfew.outbound.Downstreams and use Downstream.send.";
    private static final Map<Pattern, String> CLIENTS = Map.of(
            Pattern.compile(
                    "io\\.vertx\\.(mutiny\\.)?(sql|pg)client\\.(Pg)?(Pool|SqlClient)\\b|javax\\.sql\\.DataSource"),
            "Inject dev.curfew.postgres.Database.",
            Pattern.compile(
                    "(java\\.net\\.http|io\\.vertx\\.[\\w.]+)\\.(Http|Web)Client\\b|jakarta\\.ws\\.rs\\.client\\."),
            USE_DOWNSTREAM);
    private static final Pattern LIBRARY = Pattern.compile("(io\\.(quarkus|smallrye|vertx)|jakarta|java)\\..*");

    void check(@Observes @Priority(1) StartupEvent start, BeanManager beans) {
        String restClient = "org/eclipse/microprofile/rest/client/RestClientBuilder.class";
        if (Thread.currentThread().getContextClassLoader().getResource(restClient) != null) {
            throw new ConfigurationException("A stock REST client outlives its caller. Remove it. " + USE_DOWNSTREAM);
        }
        beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .<Class<?>>map(Bean::getBeanClass)
                .filter(type -> !LIBRARY.matcher(type.getName()).matches())
                // Quarkus makes beans of test classes, which may use any client.
                .filter(type -> Arrays.stream(type.getAnnotations())
                        .noneMatch(mark -> mark.annotationType().getName().startsWith("io.quarkus.test.")))
                .forEach(Bypasses::check);
    }

    static void check(Class<?> bean) {
        Stream<Type> fields = Arrays.stream(bean.getDeclaredFields()).map(Field::getGenericType);
        Stream<Type> parameters = Stream.concat(
                        Arrays.stream(bean.getDeclaredConstructors()), Arrays.stream(bean.getDeclaredMethods()))
                .flatMap(code -> Arrays.stream(code.getGenericParameterTypes()));
        Stream.concat(fields, parameters)
                .map(Type::getTypeName)
                .forEach(type -> CLIENTS.forEach((client, advice) -> {
                    if (client.matcher(type).find()) {
                        throw new ConfigurationException("%s uses %s, whose work outlives its caller. %s"
                                .formatted(bean.getName(), type, advice));
                    }
                }));
    }
}
