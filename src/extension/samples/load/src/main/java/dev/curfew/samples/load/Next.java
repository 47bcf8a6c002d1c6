package dev.curfew.samples.load;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Another instance of this service, or the peer at the end of the chain. */
@RegisterRestClient(configKey = "next")
public interface Next {
    @GET
    @Path("sleep")
    Uni<String> sleep(@RestQuery int ms);

    @GET
    @Path("{client}/search")
    Uni<String> search(@RestPath String client, @RestQuery int hops, @RestQuery int ms);

    @POST
    @Path("{client}/checkout")
    Uni<String> checkout(@RestPath String client, @RestQuery int id, @RestQuery int ms);
}
