package dev.curfew.policy;

import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.PropertiesConfigSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Keeps tracing off until it has an endpoint, and gives the {@code OTEL_*} variables their standard default protocol. */
public final class TraceDefaults implements ConfigSourceFactory {
    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext settings) {
        Map<String, String> defaults = new HashMap<>();
        if (hasEndpoint(settings, "otel")) {
            defaults.put("quarkus.otel.exporter.otlp.protocol", "http/protobuf");
        }
        boolean on = hasEndpoint(settings, "otel") || hasEndpoint(settings, "quarkus.otel");
        defaults.put("quarkus.otel.sdk.disabled", Boolean.toString(!on));
        return List.of(new PropertiesConfigSource(defaults, "trace defaults", 1));
    }

    /** Quarkus has a default endpoint, which does not count. */
    private static boolean hasEndpoint(ConfigSourceContext settings, String prefix) {
        return Stream.of(".exporter.otlp.endpoint", ".exporter.otlp.traces.endpoint")
                .map(name -> settings.getValue(prefix + name))
                .anyMatch(found -> found != null
                        && found.getValue() != null
                        && !found.getValue().isEmpty()
                        && found.getSourceOrdinal() > 0
                        && found.getName().startsWith(prefix));
    }
}
