package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.Hop;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.problem.Problem;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** One call's deadline, which comes a margin before its token's. {@code Downstream}, the REST client and gRPC all keep theirs by it. */
public final class CallDeadline {
    private final StopToken token;
    private final CallTime rule;
    private final FailureLog log;
    private volatile @Nullable ScheduledFuture<?> timer;
    private volatile List<Hop> unanswered = List.of();

    public CallDeadline(StopToken token, CallTime rule, FailureLog log) {
        this.token = token;
        this.rule = rule;
        this.log = log;
    }

    public StopToken token() {
        return token;
    }

    /** The timeout to send to the callee, or {@link Budget#NONE}. */
    public long millisLeft() {
        return rule.of(StopToken.millisLeft(token));
    }

    public boolean isTooLateToSend() {
        return !rule.isWorthSending(millisLeft()) || StopToken.reasonToStop(token) != null;
    }

    /** The code waits for the call from now until {@link #end}. */
    public void begin(String callee) {
        unanswered = List.of(Hop.silent(callee));
        token.scope().noteCallees(unanswered);
        Checkpoints.reach(token.scope(), Point.CALL);
        token.scope().enter(Stage.DOWNSTREAM);
        StopToken.beginWait(token);
    }

    /** Runs the action at the call's deadline, unless the call has ended or a normal answer has lifted the deadline. */
    public void whenDue(Runnable action) {
        long leftMs = millisLeft();
        if (leftMs != Budget.NONE) {
            timer = token.scope().after(MILLISECONDS.toNanos(leftMs), () -> {
                if (StopToken.isBinding(token)) {
                    token.scope().noteCallees(unanswered); // A parallel call may have begun since.
                    action.run();
                }
            });
        }
    }

    /** The 504 for a call that has had all its time, or for which there is none. The code's clean-up begins with it. */
    public Problem exceeded() {
        return token.reportTimeout(Stage.DOWNSTREAM);
    }

    /** The same, where a timeout that we have sent has ended the call. Null after a normal answer, when it is only logged. */
    public @Nullable Problem exceededAtCallee() {
        if (StopToken.isBinding(token)) {
            return exceeded();
        }
        log.logCutAfterAnswer(token.scope(), "a call");
        return null;
    }

    public void end() {
        ScheduledFuture<?> set = timer;
        if (set != null) {
            set.cancel(false);
        }
        token.scope().enter(Stage.HANDLER);
        StopToken.endWait(token, false);
    }
}
