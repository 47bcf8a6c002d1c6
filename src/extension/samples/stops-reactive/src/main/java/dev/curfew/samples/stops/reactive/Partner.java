package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.resteasy.reactive.RestPath;

/** Another service. */
@RegisterRestClient(configKey = "partner")
@Path("/partner/{id}")
public interface Partner {
    @GET
    Uni<String> read(@RestPath String id);

    @POST
    Uni<String> write(@RestPath String id);
}
