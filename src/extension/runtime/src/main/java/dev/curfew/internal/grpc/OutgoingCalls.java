package dev.curfew.grpc;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.outbound.ResetLimit;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Brings each gRPC call that is made under a deadline under it. */
@Singleton
@GlobalInterceptor
public class OutgoingCalls implements ClientInterceptor {
    private final Map<String, ResetLimit> resetsByServer = new ConcurrentHashMap<>();
    private final long marginMs;
    private final FailureLog log;

    OutgoingCalls(DeadlineSettings settings, FailureLog log) {
        this.marginMs = settings.safetyMargin().toMillis();
        this.log = log;
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        StopToken token = StopToken.current();
        if (token == null) {
            return next.newCall(method, options);
        }
        long budgetMs = StopToken.millisLeft(token);
        long leftMs = budgetMs == Budget.NONE ? budgetMs : budgetMs - marginMs;
        if (!Budget.isWorthOffering(leftMs, marginMs) || StopToken.reasonToStop(token) != null) {
            return new UnsentCall<>(OutgoingCall.asStatus(token.reportTimeout(Stage.DOWNSTREAM)));
        }
        ResetLimit resets = resetsByServer.computeIfAbsent(String.valueOf(next.authority()), first -> new ResetLimit());
        return new OutgoingCall<>(token, leftMs, options, changed -> next.newCall(method, changed), resets, log);
    }
}
