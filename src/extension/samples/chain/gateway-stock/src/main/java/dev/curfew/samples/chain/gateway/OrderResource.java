package dev.curfew.samples.chain.gateway;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/orders/{id}")
public class OrderResource {
    @Path("/purchases/{id}")
    @RegisterRestClient(configKey = "orders")
    public interface Orders {
        @GET
        Uni<String> get(String id);

        @POST
        Uni<String> add(String id);
    }

    @RestClient
    Orders orders;

    @GET
    public Uni<String> get(String id) {
        return orders.get(id);
    }

    @POST
    public Uni<String> add(String id) {
        return orders.add(id);
    }
}
