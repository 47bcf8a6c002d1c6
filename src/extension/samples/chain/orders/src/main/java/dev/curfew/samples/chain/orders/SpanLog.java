package dev.curfew.samples.chain.orders;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.quarkus.logging.Log;
import jakarta.inject.Singleton;
import java.util.Collection;

/** Logs the spans of statements and calls, for a trace that a caller has asked for. */
@Singleton
public class SpanLog implements SpanExporter {
    @Override
    public CompletableResultCode export(Collection<SpanData> spans) {
        spans.stream()
                .filter(span ->
                        span.getKind() == SpanKind.CLIENT && span.getTraceId().startsWith("0000"))
                .forEach(span -> Log.infof(
                        "Span %s had %s ms",
                        span.getName(), span.getAttributes().get(AttributeKey.longKey("curfew.budget_ms"))));
        return flush();
    }

    @Override
    public CompletableResultCode flush() {
        return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode shutdown() {
        return flush();
    }
}
