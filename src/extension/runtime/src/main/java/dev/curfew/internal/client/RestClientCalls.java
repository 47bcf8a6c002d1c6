package dev.curfew.outbound;

import dev.curfew.deadline.Contexts;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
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

/** Internal: brings every REST client under the deadline, as it is built. */
public final class RestClientCalls implements RestClientListener {
    @Override
    public void onNewClient(Class<?> client, RestClientBuilder builder) {
        if (builder instanceof VertxRequestCustomizingClientBuilder<?> quarkus) {
            RegisterRestClient registered = client.getAnnotation(RegisterRestClient.class);
            Downstreams downstreams =
                    Arc.container().instance(Downstreams.class).get();
            quarkus.httpClientRequestCustomizer(RestClientCall::connected);
            builder.register(
                    new Filter(
                            registered == null ? null : downstreams.peerIfNamed(registered.configKey()),
                            downstreams.marginMs,
                            Arc.container().instance(FailureLog.class).get()),
                    Integer.MAX_VALUE);
        }
    }

    /** It is the last to see a request, when the application's own filters have added their headers, and the first to see the answer. */
    public static final class Filter implements ClientRequestFilter, PreservesThreadClientResponseFilter {
        /** A problem of ours is far shorter. */
        private static final int PROBLEM_BYTES = 1024;

        private final @Nullable Peer peer;
        private final long marginMs;
        private final FailureLog log;
        private final TransactionPause pause = new TransactionPause();

        Filter(@Nullable Peer peer, long marginMs, FailureLog log) {
            this.peer = peer;
            this.marginMs = marginMs;
            this.log = log;
        }

        /** An earlier filter, such as one that waits for a shared token, may have resumed on another request's context. */
        @Override
        public void filter(ClientRequestContext request) throws IOException {
            var quarkus = (ResteasyReactiveClientRequestContext) request;
            Scope scope = Scope.of(quarkus.getContext());
            Contexts.under(scope, () -> {
                bind(quarkus, scope);
                return request;
            });
        }

        private void bind(ResteasyReactiveClientRequestContext request, @Nullable Scope scope) throws IOException {
            RestClientRequestContext call = request.unwrap(RestClientRequestContext.class);
            if (!request.getMethod().equals("GET")
                    && !request.getMethod().equals("HEAD")
                    && !request.getHeaders().containsKey(Headers.KEY)) {
                Scope.checkNotKeyed(scope, "A REST call that writes and has no " + Headers.KEY);
            }
            boolean named = peer != null
                    && scope != null
                    && scope.isOperation()
                    && !scope.hasLapsed()
                    && RestClientTransport.canRepeat(call);
            StopToken token = named || scope == null ? null : scope.token();
            RestClientCall.watch(token, call, request.getContext(), marginMs);
            if (named && peer != null) {
                RestClientTransport.deliver(peer, call, pause);
            } else if (scope != null && (token != null || scope.isExempt())) {
                if (!request.getHeaders().containsKey(Headers.REQUEST_ID)) {
                    request.getHeaders().putSingle(Headers.REQUEST_ID, scope.requestId());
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
                call.calleeTimedOut(log);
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
