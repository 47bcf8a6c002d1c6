package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Multi;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** An endless event stream, and a relay of it through the REST client. */
@Path("/events")
@Produces(MediaType.SERVER_SENT_EVENTS)
public class EventResource {
    @RegisterRestClient(configKey = "events")
    public interface Source {
        @GET
        @Path("/events/source")
        @Produces(MediaType.SERVER_SENT_EVENTS)
        Multi<String> events(@RestQuery String id);
    }

    @Inject
    Journal journal;

    @RestClient
    Source source;

    @GET
    @Path("source")
    public Multi<String> source(@RestQuery String id) {
        return Multi.createFrom()
                .ticks()
                .every(Duration.ofMillis(50))
                .onOverflow()
                .drop()
                .map(String::valueOf)
                .onTermination()
                .invoke(() -> journal.add(id, "source ended"));
    }

    @GET
    @Path("relay")
    public Multi<String> relay(@RestQuery String id) {
        return source.events(id).invoke(() -> journal.add(id, "relayed"));
    }
}
