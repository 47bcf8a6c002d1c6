package dev.curfew.internal.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.KeyedWork;
import dev.curfew.internal.text.Headers;
import io.vertx.core.buffer.Buffer;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import java.io.IOException;
import java.net.URI;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;

/** Gives a write under {@code @Idempotent} its key, after the application's own filters have had their chance to. */
public final class DerivedKeys implements ClientRequestFilter {
    private final String configKey;
    private final RestClientSettings client;

    DerivedKeys(String configKey, RestClientSettings client) {
        this.configKey = configKey;
        this.client = client;
    }

    @Override
    public void filter(ClientRequestContext request) throws IOException {
        var quarkus = (ResteasyReactiveClientRequestContext) request;
        KeyedWork work = HttpCall.keyedWork(AbstractScope.of(quarkus.getContext()), request.getMethod());
        RestClientRequestContext call = quarkus.unwrap(RestClientRequestContext.class);
        if (work != null
                && !request.getHeaders().containsKey(Headers.KEY)
                && client.of(call.getInvokedMethod()).derivesKeys()) {
            Buffer body = RestClientTransport.streamsUp(call)
                    ? null
                    : requireNonNullElseGet(
                            RestClientTransport.bodyOf(call, call.getRequestHeadersAsMap()), Buffer::buffer);
            URI uri = request.getUri();
            String target = uri.getRawPath() + "?" + requireNonNullElse(uri.getRawQuery(), "");
            request.getHeaders().putSingle(Headers.KEY, work.keyFor(configKey, request.getMethod(), target, body));
        }
    }
}
