package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.resteasy.reactive.RestQuery;

@RegisterRestClient(configKey = "downstream")
public interface Downstream {
    @GET
    @Path("check")
    String check(@RestQuery String run);
}
