package dev.curfew.internal.telemetry;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.vertx.core.MultiMap;
import java.time.Instant;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Joins the application's traces. Quarkus makes the spans of requests. */
final class OpenTelemetryTracing extends Tracing {
    private final OpenTelemetry telemetry;
    private final Tracer tracer;
    private final boolean off;

    OpenTelemetryTracing(OpenTelemetry telemetry, Config config) {
        this.telemetry = telemetry;
        this.tracer = telemetry.getTracer("curfew");
        this.off = config.getValue("quarkus.otel.sdk.disabled", Boolean.class);
    }

    @Override
    public Span current() {
        return off ? Span.NONE : new Recorded(Context.current());
    }

    @Override
    public Span newTrace(String name, long startNanos) {
        return off ? Span.NONE : start(Context.root(), name, SpanKind.INTERNAL, startNanos);
    }

    private Span start(Context parent, String name, SpanKind kind, long startNanos) {
        return new Recorded(parent.with(tracer.spanBuilder(name)
                .setParent(parent)
                .setSpanKind(kind)
                .setStartTimestamp(Instant.now().minusNanos(System.nanoTime() - startNanos))
                .startSpan()));
    }

    private final class Recorded implements Span {
        private final Context context;
        private final io.opentelemetry.api.trace.Span span;

        Recorded(Context context) {
            this.context = context;
            this.span = io.opentelemetry.api.trace.Span.fromContext(context);
        }

        @Override
        public Span child(String name, long startNanos) {
            return start(context, name, SpanKind.CLIENT, startNanos);
        }

        @Override
        public Span with(String attribute, String value) {
            span.setAttribute(attribute, value);
            return this;
        }

        @Override
        public Span with(String attribute, long value) {
            span.setAttribute(attribute, value);
            return this;
        }

        @Override
        @SuppressWarnings("MustBeClosedChecker") // It ends with the duplicated context that holds it.
        public void makeCurrent() {
            context.makeCurrent();
        }

        @Override
        public void end(@Nullable String failure) {
            if (failure != null) {
                span.setStatus(StatusCode.ERROR, failure).setAttribute("error.type", failure);
            }
            span.end();
        }

        @Override
        public void passOn(MultiMap headers) {
            telemetry
                    .getPropagators()
                    .getTextMapPropagator()
                    .inject(context, headers, (same, name, value) -> headers.set(name, value));
        }

        @Override
        public @Nullable String traceId() {
            return span.getSpanContext().isValid() ? span.getSpanContext().getTraceId() : null;
        }
    }
}
