package dev.curfew.internal.scope;

import dev.curfew.internal.telemetry.Tracing;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;

/** Gives the span of each stock client's statement or call, and each of the application's own, the time that was left when it began. */
final class BudgetInSpans implements SpanProcessor {
    private static final AttributeKey<Long> BUDGET = AttributeKey.longKey(Tracing.BUDGET);

    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
        if (span.getKind() == SpanKind.CLIENT
                || (span.getKind() == SpanKind.INTERNAL
                        && span.getParentSpanContext().isValid())) {
            AbstractScope scope = AbstractScope.find();
            long leftMs = scope != null ? StopToken.millisLeft(scope.token()) : leftOf(Span.fromContext(parent));
            if (leftMs != Budget.NONE) {
                span.setAttribute(BUDGET, leftMs);
            }
        }
    }

    /** Vert.x begins a call's span outside every context if its connection belongs to another event loop. */
    private static long leftOf(Span parent) {
        if (parent instanceof ReadableSpan running && !running.hasEnded()) {
            Long hadMs = running.getAttribute(BUDGET);
            return hadMs == null ? Budget.NONE : Math.max(0, hadMs - running.getLatencyNanos() / 1_000_000);
        }
        return Budget.NONE;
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
