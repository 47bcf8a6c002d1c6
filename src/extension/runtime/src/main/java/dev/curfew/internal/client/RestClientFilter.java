package dev.curfew.internal.client;

import dev.curfew.deadline.Mode;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Contexts;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.Stops;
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
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import org.jboss.resteasy.reactive.client.impl.ClientBuilderImpl;
import org.jboss.resteasy.reactive.client.impl.PreservesThreadClientResponseFilter;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jspecify.annotations.Nullable;

/** It is the last to see a request, when the application's own filters have added their headers, and the first to see the answer. */
public final class RestClientFilter implements ClientRequestFilter, PreservesThreadClientResponseFilter {
    /** The property of a builder that has been seen to. */
    static final String HANDLED = RestClientFilter.class.getName();

    static final String FOLLOWS_REDIRECTS = HANDLED + ".follows";

    /** A 504 of ours is shorter, with the longest path. */
    private static final int PROBLEM_BYTES = 8192;

    private record Parts(DownstreamRegistry downstreams, RestClientSettings client, TransactionPause pause) {}

    private final String name;
    private volatile @Nullable Parts parts;

    RestClientFilter(String name) {
        this.name = name;
    }

    /** The build has every {@code ClientBuilder} call this before it builds. */
    public static void addTo(ClientBuilderImpl builder, boolean followsRedirects) {
        builder.property(FOLLOWS_REDIRECTS, followsRedirects);
        if (builder.getConfiguration().getProperty(HANDLED) == null) {
            builder.property(HANDLED, true);
            builder.register(new RestClientFilter(DownstreamRegistry.CLIENT_BUILDER), Integer.MAX_VALUE);
            builder.clientRequestCustomizer(RestClientCall::connected);
        }
    }

    /** Not at once, since a client may be built before the application has started. */
    private Parts parts() {
        Parts known = parts;
        if (known == null) {
            DownstreamRegistry downstreams =
                    Arc.container().instance(DownstreamRegistry.class).get();
            known = new Parts(downstreams, downstreams.ofRestClient(name), new TransactionPause());
            parts = known;
        }
        return known;
    }

    /** An earlier filter, such as one that waits for a shared token, may have resumed on another request's context. */
    @Override
    public void filter(ClientRequestContext request) throws IOException {
        var quarkus = (ResteasyReactiveClientRequestContext) request;
        AbstractScope scope = AbstractScope.of(quarkus.getContext());
        RestClientCall.forget(quarkus.getContext());
        if (scope != null) {
            Contexts.under(scope, () -> {
                bind(quarkus, scope, parts());
                return request;
            });
        }
    }

    private void bind(ResteasyReactiveClientRequestContext request, AbstractScope scope, Parts with)
            throws IOException {
        RestClientRequestContext call = request.unwrap(RestClientRequestContext.class);
        if (!HttpCall.isRead(request.getMethod()) && !request.getHeaders().containsKey(Headers.KEY)) {
            AbstractScope.checkNotKeyed(scope, "A REST call that writes and has no " + Headers.KEY);
        }
        if (scope.operation().mode() == Mode.OFF) {
            return;
        }
        CallSettings settings = with.client().of(call.getInvokedMethod());
        DownstreamState peer = with.client().peer;
        if ((settings.guarded() || settings.timed())
                && scope.isOperation()
                && !scope.hasLapsed()
                && RestClientTransport.canRepeat(call)) {
            RestClientTransport.deliver(peer, settings, call, with.pause());
            return;
        }
        StopToken token = scope.token();
        if (token != null) {
            var deadline = new CallDeadline(token, with.downstreams().callTime, with.downstreams().log);
            RestClientCall.watch(deadline, name, settings.propagates(), call, request.getContext());
        }
        call.getResult().whenComplete((answer, failure) -> peer.count(health(call.getResponseStatus(), failure)));
        if (token == null && !scope.isExempt()) {
            return;
        }
        if (settings.propagates()) {
            addUnlessSet(request, Headers.REQUEST_ID, scope.requestId());
            addUnlessSet(request, Headers.CRITICALITY, scope.criticalityToPassOn());
        }
        if (token == null && !HttpCall.isRead(request.getMethod())) {
            scope.markBegun();
        }
        if (!call.invokedMethodReturnsAsyncType() && with.pause().isNeeded()) {
            moveToEventLoop(call, request.getContext(), with.pause());
        }
    }

    private static void addUnlessSet(ClientRequestContext request, String header, @Nullable String value) {
        if (value != null && !request.getHeaders().containsKey(header)) {
            request.getHeaders().putSingle(header, value);
        }
    }

    /** The status is zero if no answer has come. */
    private static CircuitBreaker.Health health(int status, @Nullable Throwable failure) {
        if (failure instanceof CancellationException || Stops.isStopOrOverload(Stops.causeOf(failure))) {
            return CircuitBreaker.Health.NEUTRAL;
        }
        boolean failed = status == 0
                ? failure != null
                : Failure.ofStatus(status, false, RetryAfter.NONE, false).kind() == Failure.Kind.UNKNOWN;
        return failed ? CircuitBreaker.Health.FAILURE : CircuitBreaker.Health.SUCCESS;
    }

    /** As the client's next step would, but without the transaction. */
    private static void moveToEventLoop(RestClientRequestContext call, Context context, TransactionPause pause) {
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
        if (call != null) {
            call.calleeTimedOut(peek(response.getEntityStream()));
        }
    }

    private static String peek(@Nullable InputStream body) throws IOException {
        if (body == null || !body.markSupported()) {
            return "";
        }
        body.mark(PROBLEM_BYTES);
        String start = new String(body.readNBytes(PROBLEM_BYTES), StandardCharsets.UTF_8);
        body.reset();
        return start;
    }
}
