package dev.curfew.internal.methods;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Contexts;
import dev.curfew.internal.scope.OuterRetry;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.Stops;
import dev.curfew.problem.Problem;
import io.smallrye.faulttolerance.core.Completer;
import io.smallrye.faulttolerance.core.FaultToleranceContext;
import io.smallrye.faulttolerance.core.FaultToleranceStrategy;
import io.smallrye.faulttolerance.core.Future;
import io.smallrye.faulttolerance.core.util.ExceptionDecision;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The build makes Fault Tolerance's retry, circuit breaker and bulkhead call these. Their {@code abortOn} and
 * {@code skipOn} would not do: a setting replaces them, and what is skipped counts as a success.
 */
public final class FaultToleranceHooks {
    /** What the first try began under. All tries obey it, so that none is taken for clean-up. */
    private record FirstTry(@Nullable StopToken token) {}

    /** Marks a call that says nothing about the callee. */
    private record NoVerdict() {}

    /** Whose call it is. */
    private record Caller(@Nullable AbstractScope scope) {}

    private FaultToleranceHooks() {}

    /** Called as a call comes to a bulkhead. */
    public static void queues(FaultToleranceContext<?> call) {
        call.set(Caller.class, new Caller(AbstractScope.find()));
    }

    /** A call that has waited in a bulkhead is started by the one before it, on that one's context. */
    public static <V> FaultToleranceStrategy<V> admitted(FaultToleranceStrategy<V> work) {
        return call -> Contexts.under(call.get(Caller.class).scope(), () -> work.apply(call));
    }

    /** Keeps a retry from beginning after a stop. */
    public static <V> FaultToleranceStrategy<V> retried(FaultToleranceStrategy<V> attempt) {
        return call -> {
            FirstTry first = call.get(FirstTry.class);
            if (first == null) {
                call.set(FirstTry.class, new FirstTry(StopToken.current()));
            }
            Problem reason = first == null ? null : StopToken.reportFailure(first.token());
            return reason == null ? OuterRetry.during(() -> attempt.apply(call)) : Future.ofError(reason);
        };
    }

    /** No stop is worth a retry. */
    public static ExceptionDecision endsRetries(ExceptionDecision own) {
        return failure -> Stops.ownStop(failure, AbstractScope.find()) != null || own.isConsideredExpected(failure);
    }

    /** Notes when a call has failed because its caller was in a hurry or has left, or we have refused it for load. */
    public static <V> FaultToleranceStrategy<V> judged(FaultToleranceStrategy<V> attempt) {
        return call -> {
            call.remove(NoVerdict.class);
            StopToken token = StopToken.current();
            if (token == null) {
                return attempt.apply(call);
            }
            Completer<V> result = Completer.create();
            Future<V> running = attempt.apply(call);
            result.onCancel(running::cancel);
            running.then((value, failure) -> {
                if (failure == null) {
                    result.complete(value);
                    return;
                }
                Problem ours = token.scope().explain(failure);
                if (Stops.isStopOrOverload(ours) && !Stops.isAtOwnLimit(ours)) {
                    call.set(NoVerdict.class, new NoVerdict());
                }
                result.completeWithError(failure);
            });
            return result.future();
        };
    }

    /** If so, the breaker counts nothing, and a half-open one lets another probe through. */
    public static boolean hasNoVerdict(FaultToleranceContext<?> call) {
        return call.has(NoVerdict.class);
    }

    /** The count of probes takes in those that were turned away, so it may be far above the number that are allowed. */
    public static void freeProbe(AtomicInteger attempts, int allowed) {
        attempts.updateAndGet(count -> Math.min(count, allowed) - 1);
    }

    /** A callee that hangs until the operation's own limit has failed, whatever {@code failOn} says. */
    public static ExceptionDecision countsOwnLimit(ExceptionDecision own) {
        return failure ->
                !Stops.isAtOwnLimit(Stops.ownStop(failure, AbstractScope.find())) && own.isConsideredExpected(failure);
    }
}
