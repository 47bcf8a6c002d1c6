package dev.curfew.internal.grpc;

import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.http.Gate;
import dev.curfew.internal.http.SlowClients;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.telemetry.Tracing;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.quarkus.grpc.GlobalInterceptor;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.config.Config;

/** Gives each call of the application's gRPC services its scope. Health checks and reflection have none. */
@Singleton
@GlobalInterceptor
public class IncomingCalls implements ServerInterceptor, Prioritized {
    private final Map<String, String> byMethod = new ConcurrentHashMap<>();
    private final Operations operations;
    private final Tracing tracing;
    private final FailureLog log;
    private final long marginMs;

    IncomingCalls(Operations operations, Tracing tracing, FailureLog log, DeadlineConfig settings) {
        this.operations = operations;
        this.tracing = tracing;
        this.log = log;
        this.marginMs = settings.safetyMargin().toMillis();
    }

    void start(@Observes StartupEvent start, Gate gate, Config config) {
        if (!config.getValue("quarkus.grpc.server.use-separate-server", Boolean.class)) {
            gate.leaveGrpcAlone();
        }
    }

    /** Just inside Quarkus's own, which makes the call's context. */
    @Override
    public int getPriority() {
        return Integer.MAX_VALUE - 10;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        Operation operation = operations.findDerived(byMethod.computeIfAbsent(
                call.getMethodDescriptor().getFullMethodName(),
                name -> Operations.spell(name.replaceFirst(".*\\.", ""))));
        if (operation == null || !VertxContext.isOnDuplicatedContext()) {
            return next.startCall(call, headers);
        }
        // On the main server, neither the timeout nor a reset reaches the call.
        RoutingContext http = Vertx.currentContext().getLocal(Gate.class);
        long timeoutMs = GrpcTimeout.millis(
                http != null ? http.request().getHeader(GrpcTimeout.KEY.name()) : headers.get(GrpcTimeout.KEY));
        var scope = new GrpcScope<>(
                call,
                operation,
                operations.meters(operation),
                Budget.offer(timeoutMs, marginMs),
                headers,
                tracing,
                log);
        if (scope.isSpent()) {
            return new ServerCall.Listener<>() {};
        }
        if (http != null) {
            http.addEndHandler(done -> scope.callerGone());
            gatherWrites(SlowClients.connectionOf(http.request()).pipeline());
        }
        return new SimpleForwardingServerCallListener<>(next.startCall(scope.guarded(), headers)) {
            @Override
            public void onCancel() {
                scope.callerGone();
                super.onCancel();
            }
        };
    }

    /** An answer's head, message and status then share one system call, which pays for the call's scope. */
    private static void gatherWrites(ChannelPipeline connection) {
        if (connection.get(FlushConsolidationHandler.class) == null) {
            connection.addFirst(new FlushConsolidationHandler(256, true));
        }
    }
}
