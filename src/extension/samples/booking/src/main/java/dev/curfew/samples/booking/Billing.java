package dev.curfew.samples.booking;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.UUID;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

/** Another service, which honours {@code Idempotency-Key}. Both calls answer whether the booking has been charged. */
@Path("/charges/{booking}")
@RegisterRestClient(configKey = "billing")
public interface Billing {
    @POST
    boolean charge(UUID booking);

    /** After this, no charge for the booking goes through any more. */
    @PUT
    @Path("void")
    boolean voidUnlessCharged(UUID booking);
}
