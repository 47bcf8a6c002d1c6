package dev.curfew.samples.load;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** Operations that hold a connection of the REST client for {@code ms} milliseconds. */
@Path("/client")
public class ClientResource {
    @RestClient
    Next next;

    @GET
    @Path("first")
    public Uni<String> first(@RestQuery int ms) {
        return next.sleep(ms);
    }

    @GET
    @Path("second")
    public Uni<String> second(@RestQuery int ms) {
        return next.sleep(ms);
    }

    @GET
    @Path("third")
    public Uni<String> third(@RestQuery int ms) {
        return next.sleep(ms);
    }

    @GET
    @Path("fourth")
    public Uni<String> fourth(@RestQuery int ms) {
        return next.sleep(ms);
    }
}
