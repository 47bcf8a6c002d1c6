package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

@RegisterRestClient(configKey = "unreachable")
public interface Unreachable {
    @GET
    @Path("check")
    String check();
}
