package dev.curfew.internal.grpc;

import dev.curfew.internal.client.CallDeadline;
import dev.curfew.internal.client.CallTime;
import dev.curfew.internal.client.ResetLimit;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.StopToken;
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
    private final CallTime callTime;
    private final FailureLog log;

    OutgoingCalls(DeadlineConfig settings, FailureLog log) {
        this.callTime = new CallTime(settings.safetyMargin().toMillis());
        this.log = log;
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        StopToken token = StopToken.current();
        if (token == null) {
            return next.newCall(method, options);
        }
        var deadline = new CallDeadline(token, callTime, log);
        String callee = String.valueOf(method.getServiceName());
        if (deadline.isTooLateToSend()) {
            return new UnsentCall<>(OutgoingCall.asStatus(deadline.exceeded()));
        }
        ResetLimit resets = resetsByServer.computeIfAbsent(String.valueOf(next.authority()), first -> new ResetLimit());
        return new OutgoingCall<>(deadline, callee, options, changed -> next.newCall(method, changed), resets);
    }
}
