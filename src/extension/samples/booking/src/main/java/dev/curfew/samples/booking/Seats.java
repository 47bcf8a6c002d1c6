package dev.curfew.samples.booking;

import dev.curfew.idempotency.Step;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.UUID;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.hibernate.exception.ConstraintViolationException;

@ApplicationScoped
public class Seats {
    public record Wanted(String seat, String customer) {}

    @RestClient
    Billing billing;

    @Step(name = "hold", abandoned = "giveUp")
    @Transactional
    public UUID hold(Wanted wanted) {
        var booking = new Booking();
        booking.seat = wanted.seat();
        booking.customer = wanted.customer();
        try {
            booking.persistAndFlush();
        } catch (ConstraintViolationException taken) {
            throw new WebApplicationException(409);
        }
        return booking.id;
    }

    @Transactional
    public Response conclude(UUID id, boolean charged) {
        Booking booking = Booking.findById(id);
        booking.state = charged ? "confirmed" : "released";
        booking.seat = charged ? booking.seat : null;
        return Response.status(charged ? 201 : 410).entity(booking).build();
    }

    /** The caller has gone for good, and its charge may still be on the way. */
    Response giveUp(UUID id) {
        return conclude(id, billing.voidUnlessCharged(id));
    }
}
