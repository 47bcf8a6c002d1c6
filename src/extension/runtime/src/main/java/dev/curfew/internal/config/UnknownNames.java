package dev.curfew.internal.config;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.Config;

/** Stops the start on a misspelt setting, be it a property or a {@code CURFEW_} variable. */
@Singleton
final class UnknownNames {
    /** What Kubernetes injects for a Service whose name starts with "curfew". */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT(_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)?)");

    void check(@Observes @Priority(0) StartupEvent start, Config config, BeanManager beans) {
        Pattern known = Pattern.compile(beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .flatMap(bean -> bean.getTypes().stream())
                .filter(type -> type instanceof Class<?> c
                        && c.isAnnotationPresent(ConfigMapping.class)
                        && c != OtherNamesConfig.class)
                .map(type -> ConfigClass.configClass((Class<?>) type))
                .flatMap(mapping -> ConfigMappings.getProperties(mapping).keySet().stream())
                .map(name -> Pattern.quote(name).replace("*", "\\E.+\\Q"))
                .collect(Collectors.joining("|")));
        for (String name : config.getPropertyNames()) {
            String variable = name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
            if (name.startsWith("curfew.")
                    && !known.matcher(name).matches()
                    && !SERVICE_LINK.matcher(variable).matches()) {
                throw new ConfigurationException(variable + " (" + name + ") is not a setting.");
            }
        }
    }
}
