package dev.curfew.internal.client;

import dev.curfew.internal.config.LiveSettings;
import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.telemetry.Meters;
import io.quarkus.arc.Arc;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;
import org.jboss.resteasy.reactive.client.impl.VertxRequestCustomizingClientBuilder;

/** Brings the REST client of every interface under the deadline, as it is built. */
public final class RestClientCalls implements RestClientListener {
    @Override
    public void onNewClient(Class<?> client, RestClientBuilder builder) {
        if (!(builder instanceof VertxRequestCustomizingClientBuilder<?> quarkus)) {
            throw new MissingHook("hook for requests in " + builder.getClass().getName()
                    + ". Curfew needs quarkus-rest-client, and not RESTEasy Classic's");
        }
        RegisterRestClient registered = client.getAnnotation(RegisterRestClient.class);
        String name = registered == null || registered.configKey().isEmpty()
                ? client.getSimpleName()
                : registered.configKey();
        DownstreamRegistry downstreams =
                Arc.container().instance(DownstreamRegistry.class).get();
        RestClientSettings settings = downstreams.ofRestClient(name);
        if (settings.anyDerivesKeys()) {
            builder.register(new DerivedKeys(name, settings), Integer.MAX_VALUE - 2);
        }
        builder.property(RestClientFilter.HANDLED, true);
        if (!Arc.container().instance(LiveSettings.class).get().atStart().isOff()) {
            quarkus.httpClientRequestCustomizer(RestClientCall::connected);
            Meters meters = Arc.container().instance(Meters.class).get();
            builder.register(
                    new RestClientQueue(name, downstreams.callTime, downstreams.log, meters), Integer.MAX_VALUE - 1);
            builder.register(new RestClientFilter(name), Integer.MAX_VALUE);
        }
    }
}
