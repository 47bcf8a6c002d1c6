package dev.curfew.policy;

import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.PropertiesConfigSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Keeps tracing off until it has an endpoint, and hands Quarkus's exporter the standard {@code OTEL_*} variables. */
public final class TraceDefaults implements ConfigSourceFactory {
    private static final Pattern EXPORT = Pattern.compile(
            "otel\\.(exporter\\.otlp\\.(traces\\.)?(endpoint|protocol|headers|compression|timeout)|bsp\\.(schedule\\.delay|export\\.timeout|max\\.(queue|export\\.batch)\\.size))");

    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext settings) {
        if (TraceDefaults.class.getResource("/io/opentelemetry/sdk/OpenTelemetrySdk.class") == null) {
            return List.of(); // Quarkus would warn of each setting.
        }
        Map<String, String> defaults = new HashMap<>();
        settings.iterateNames().forEachRemaining(name -> {
            String value = EXPORT.matcher(name).matches() ? given(settings, name) : "";
            if (!value.isEmpty()) {
                // Quarkus reads a bare number as seconds, and adds the path of traces itself.
                defaults.put(
                        "quarkus." + name,
                        name.matches(".*(timeout|delay)") && value.matches("\\d+")
                                ? value + "ms"
                                : value.replaceFirst("/v1/traces/?$", ""));
            }
        });
        boolean standard = defaults.keySet().stream().anyMatch(name -> name.endsWith("endpoint"));
        if (standard) {
            defaults.putIfAbsent("quarkus.otel.exporter.otlp.protocol", "http/protobuf");
        }
        boolean on = standard
                || !(given(settings, "quarkus.otel.exporter.otlp.endpoint")
                                + given(settings, "quarkus.otel.exporter.otlp.traces.endpoint"))
                        .isEmpty();
        defaults.put(
                "quarkus.otel.sdk.disabled",
                Boolean.toString(!on || given(settings, "otel.sdk.disabled").equalsIgnoreCase("true")));
        return List.of(new PropertiesConfigSource(defaults, "trace defaults", 1));
    }

    /** Quarkus's own defaults do not count. */
    private static String given(ConfigSourceContext settings, String name) {
        var found = settings.getValue(name);
        return found == null || found.getValue() == null || found.getSourceOrdinal() <= 1 ? "" : found.getValue();
    }
}
