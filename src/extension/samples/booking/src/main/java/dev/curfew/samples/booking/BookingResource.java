package dev.curfew.samples.booking;

import dev.curfew.idempotency.Idempotent;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.UUID;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/bookings")
public class BookingResource {
    @Inject
    Seats seats;

    @RestClient
    Billing billing;

    @POST
    @Idempotent(anonymous = true)
    public Response book(Seats.Wanted wanted) {
        UUID id = seats.hold(wanted); // Commits. A retry gets the same id.
        boolean charged = billing.charge(id); // Holds no connection, and has the same key in every try.
        return seats.conclude(id, charged); // Commits with the answer.
    }
}
