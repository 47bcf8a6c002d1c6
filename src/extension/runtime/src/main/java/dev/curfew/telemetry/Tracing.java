package dev.curfew.deadline;

import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.vertx.core.MultiMap;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Begins traces. The OpenTelemetry SDK is loaded only if an endpoint is set, and reads its own OTEL_ variables. */
@Singleton
public final class Tracing {
    private static final TextMapGetter<MultiMap> HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(MultiMap headers) {
            return headers.names();
        }

        @Override
        public @Nullable String get(@Nullable MultiMap headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private final @Nullable OpenTelemetrySdk sdk;
    private final @Nullable Tracer tracer;
    private final Trace root;

    Tracing(Config config) {
        boolean on = Stream.of("otel.exporter.otlp.endpoint", "otel.exporter.otlp.traces.endpoint")
                .anyMatch(name -> config.getOptionalValue(name, String.class).isPresent());
        sdk = on ? startSdk() : null;
        tracer = sdk == null ? null : sdk.getTracer("curfew");
        root = on ? new Trace(tracer, Context.root()) : Trace.NONE;
    }

    private static OpenTelemetrySdk startSdk() {
        return AutoConfiguredOpenTelemetrySdk.builder()
                .addPropertiesSupplier(() -> Map.of(
                        "otel.service.name", "curfew",
                        "otel.exporter.otlp.protocol", "http/protobuf",
                        "otel.metrics.exporter", "none",
                        "otel.logs.exporter", "none"))
                .disableShutdownHook()
                .build()
                .getOpenTelemetrySdk();
    }

    public Trace ofRequest(MultiMap headers) {
        Trace parent = headers.contains("traceparent")
                ? new Trace(tracer, W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, HEADERS))
                : root;
        return parent.child("request", SpanKind.SERVER);
    }

    Trace ofJob(String name) {
        return root.child(name, SpanKind.INTERNAL);
    }

    @PreDestroy
    void flush() {
        if (sdk != null) {
            sdk.close();
        }
    }
}
