package dev.curfew.internal.client;

import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Contexts;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.internal.text.Headers;
import io.quarkus.arc.Arc;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import jakarta.ws.rs.client.ClientResponseContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executor;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;
import org.jboss.resteasy.reactive.client.impl.PreservesThreadClientResponseFilter;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.client.impl.VertxRequestCustomizingClientBuilder;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jspecify.annotations.Nullable;

/** Brings every REST client under the deadline, as it is built. */
public final class RestClientCalls implements RestClientListener {
    @Override
    public void onNewClient(Class<?> client, RestClientBuilder builder) {
        if (builder instanceof VertxRequestCustomizingClientBuilder<?> quarkus) {
            RegisterRestClient registered = client.getAnnotation(RegisterRestClient.class);
            DownstreamRegistry downstreams =
                    Arc.container().instance(DownstreamRegistry.class).get();
            FailureLog log = Arc.container().instance(FailureLog.class).get();
            quarkus.httpClientRequestCustomizer(RestClientCall::connected);
            if (registered != null && downstreams.derivesKeys(registered.configKey())) {
                builder.register(new DerivedKeys(registered.configKey()), Integer.MAX_VALUE - 2);
            }
            builder.register(
                    new RestClientQueue(
                            client.getSimpleName(),
                            downstreams.callTime,
                            log,
                            Arc.container().instance(Meters.class).get()),
                    Integer.MAX_VALUE - 1);
            builder.register(
                    new Filter(
                            registered == null ? null : downstreams.peerIfNamed(registered.configKey()),
                            downstreams.callTime,
                            log),
                    Integer.MAX_VALUE);
        } else {
            throw new MissingHook("hook for requests in " + builder.getClass().getName()
                    + ". Curfew needs quarkus-rest-client, and not RESTEasy Classic's");
        }
    }

    /** It is the last to see a request, when the application's own filters have added their headers, and the first to see the answer. */
    public static final class Filter implements ClientRequestFilter, PreservesThreadClientResponseFilter {
        /** A problem of ours is far shorter. */
        private static final int PROBLEM_BYTES = 1024;

        private final @Nullable DownstreamState peer;
        private final CallTime callTime;
        private final FailureLog log;
        private final TransactionPause pause = new TransactionPause();

        Filter(@Nullable DownstreamState peer, CallTime callTime, FailureLog log) {
            this.peer = peer;
            this.callTime = callTime;
            this.log = log;
        }

        /** An earlier filter, such as one that waits for a shared token, may have resumed on another request's context. */
        @Override
        public void filter(ClientRequestContext request) throws IOException {
            var quarkus = (ResteasyReactiveClientRequestContext) request;
            AbstractScope scope = AbstractScope.of(quarkus.getContext());
            Contexts.under(scope, () -> {
                bind(quarkus, scope);
                return request;
            });
        }

        private void bind(ResteasyReactiveClientRequestContext request, @Nullable AbstractScope scope)
                throws IOException {
            RestClientRequestContext call = request.unwrap(RestClientRequestContext.class);
            if (!HttpCall.isRead(request.getMethod()) && !request.getHeaders().containsKey(Headers.KEY)) {
                AbstractScope.checkNotKeyed(scope, "A REST call that writes and has no " + Headers.KEY);
            }
            boolean named = peer != null
                    && scope != null
                    && scope.isOperation()
                    && !scope.hasLapsed()
                    && RestClientTransport.canRepeat(call);
            StopToken token = named || scope == null ? null : scope.token();
            RestClientCall.watch(
                    token == null ? null : new CallDeadline(token, callTime, log), call, request.getContext());
            if (named && peer != null) {
                RestClientTransport.deliver(peer, call, pause);
            } else if (scope != null && (token != null || scope.isExempt())) {
                if (!request.getHeaders().containsKey(Headers.REQUEST_ID)) {
                    request.getHeaders().putSingle(Headers.REQUEST_ID, scope.requestId());
                }
                String criticality = scope.criticalityToPassOn();
                if (criticality != null && !request.getHeaders().containsKey(Headers.CRITICALITY)) {
                    request.getHeaders().putSingle(Headers.CRITICALITY, criticality);
                }
                if (token == null && !HttpCall.isRead(request.getMethod())) {
                    scope.markBegun();
                }
                if (!call.invokedMethodReturnsAsyncType() && pause.isNeeded()) {
                    moveToEventLoop(call, request.getContext());
                }
            }
        }

        /** As the client's next step would, but without the transaction. */
        private void moveToEventLoop(RestClientRequestContext call, Context context) {
            call.suspend();
            call.resume((Executor) rest -> {
                Runnable withContexts = pause.during(() -> Infrastructure.decorate(rest));
                context.runOnContext(now -> withContexts.run());
            });
        }

        @Override
        public void filter(ClientRequestContext request, ClientResponseContext response) throws IOException {
            RestClientCall call = response.getStatus() == 504
                    ? RestClientCall.of(((ResteasyReactiveClientRequestContext) request).getContext())
                    : null;
            if (call != null && !reachedItsOwnLimit(response.getEntityStream())) {
                call.calleeTimedOut();
            }
        }

        /** A callee with Curfew says so. More of our budget would then not have helped, and it is a verdict on the callee. */
        private static boolean reachedItsOwnLimit(@Nullable InputStream body) throws IOException {
            if (body == null || !body.markSupported()) {
                return false;
            }
            body.mark(PROBLEM_BYTES);
            String start = new String(body.readNBytes(PROBLEM_BYTES), StandardCharsets.UTF_8);
            body.reset();
            return start.contains("\"limitedBy\":\"limit\"");
        }
    }
}
