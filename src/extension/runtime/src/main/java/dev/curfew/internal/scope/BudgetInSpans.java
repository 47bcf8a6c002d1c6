package dev.curfew.internal.scope;

import dev.curfew.internal.telemetry.Tracing;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;

/** Gives the span of each stock client's statement or call the time that was left when it began. */
final class BudgetInSpans implements SpanProcessor {
    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
        long leftMs = span.getKind() == SpanKind.CLIENT ? StopToken.millisLeft(StopToken.current()) : Budget.NONE;
        if (leftMs != Budget.NONE) {
            span.setAttribute(Tracing.BUDGET, leftMs);
        }
    }

    @Override
    public boolean isStartRequired() {
        return true;
    }

    @Override
    public void onEnd(ReadableSpan span) {}

    @Override
    public boolean isEndRequired() {
        return false;
    }
}
