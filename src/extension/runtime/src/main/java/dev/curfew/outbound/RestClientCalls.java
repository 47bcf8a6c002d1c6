package dev.curfew.outbound;

import dev.curfew.deadline.Scope;
import io.quarkus.arc.Arc;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import java.io.IOException;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;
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
                            downstreams.marginMs),
                    Integer.MAX_VALUE);
        }
    }

    /** It runs last, so that the application's own filters have added their headers. */
    public static final class Filter implements ClientRequestFilter {
        private final @Nullable Peer peer;
        private final long marginMs;

        Filter(@Nullable Peer peer, long marginMs) {
            this.peer = peer;
            this.marginMs = marginMs;
        }

        @Override
        public void filter(ClientRequestContext request) throws IOException {
            Scope scope = Scope.find();
            var quarkus = (ResteasyReactiveClientRequestContext) request;
            RestClientRequestContext call = quarkus.unwrap(RestClientRequestContext.class);
            if (peer != null && Scope.isOpen() && RestClientTransport.canRepeat(call)) {
                RestClientTransport.deliver(peer, call);
            } else if (scope != null && scope.isBinding()) {
                RestClientCall.watch(scope, call, quarkus.getContext(), marginMs);
            }
        }
    }
}
