package dev.curfew.deadline;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.vertx.core.MultiMap;
import org.jspecify.annotations.Nullable;

/** A place in a distributed trace. While tracing is off it records nothing, and only passes the caller's on. */
public final class Trace {
    static final Trace NONE = new Trace(null, Context.root());

    private final @Nullable Tracer tracer;
    private final Context context;

    Trace(@Nullable Tracer tracer, Context context) {
        this.tracer = tracer;
        this.context = context;
    }

    /** Begins the span of a query or a call. */
    public Trace child(String name) {
        return child(name, SpanKind.CLIENT);
    }

    Trace child(String name, SpanKind kind) {
        if (tracer == null) {
            return this;
        }
        Span span =
                tracer.spanBuilder(name).setParent(context).setSpanKind(kind).startSpan();
        return new Trace(tracer, context.with(span));
    }

    /** Ends the span. It had the budget when it began; the failure, if any, is a problem's code or the like. */
    public void end(String name, long budgetMs, @Nullable String failure) {
        if (tracer != null) {
            Span span = Span.fromContext(context).updateName(name).setAttribute("curfew.budget_ms", budgetMs);
            if (failure != null) {
                span.setStatus(StatusCode.ERROR, failure);
            }
            span.end();
        }
    }

    public void passOn(MultiMap headers) {
        W3CTraceContextPropagator.getInstance()
                .inject(context, headers, (same, name, value) -> headers.set(name, value));
    }

    @Nullable
    String id() {
        var span = Span.fromContext(context).getSpanContext();
        return span.isValid() ? span.getTraceId() : null;
    }
}
