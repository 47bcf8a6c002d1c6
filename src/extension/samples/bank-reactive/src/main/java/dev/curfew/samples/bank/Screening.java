package dev.curfew.samples.bank;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.resteasy.reactive.RestPath;

@Path("/screenings")
@RegisterRestClient(configKey = "screening")
public interface Screening {
    @GET
    @Path("{reference}")
    Uni<String> screen(@RestPath String reference);
}
