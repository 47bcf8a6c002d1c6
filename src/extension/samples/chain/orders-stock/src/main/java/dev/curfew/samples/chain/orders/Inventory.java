package dev.curfew.samples.chain.orders;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

@Path("/items/{id}")
@RegisterRestClient(configKey = "inventory")
public interface Inventory {
    record Item(String id, int taken) {}

    @GET
    Item get(String id);

    @POST
    int take(String id);
}
