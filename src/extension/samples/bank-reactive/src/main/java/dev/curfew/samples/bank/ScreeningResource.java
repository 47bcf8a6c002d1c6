package dev.curfew.samples.bank;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import org.jboss.resteasy.reactive.RestPath;

/** Stands in for another service. */
@Path("/screenings")
public class ScreeningResource {
    @GET
    @Path("{reference}")
    public Uni<String> screen(@RestPath String reference) {
        return Uni.createFrom().item("cleared " + reference).onItem().delayIt().by(Duration.ofMillis(5));
    }
}
