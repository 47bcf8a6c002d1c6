package dev.curfew.samples.booking;

import dev.curfew.idempotency.Idempotent;
import io.quarkus.narayana.jta.QuarkusTransaction;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.UUID;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Each of these works until its first retry. */
@Path("/mistakes")
public class MistakesResource {
    @Inject
    Seats seats;

    @RestClient
    Billing billing;

    @RestClient
    KeyedBilling keyed;

    @RegisterRestClient(configKey = "billing")
    public interface KeyedBilling {
        @POST
        @Path("/charges/{booking}")
        boolean charge(UUID booking, @HeaderParam("Idempotency-Key") UUID key);
    }

    private static UUID hold(Seats.Wanted wanted) {
        var booking = new Booking();
        booking.customer = wanted.customer();
        booking.persistAndFlush();
        return booking.id;
    }

    private static void debit(UUID booking) {
        var charge = new Charge();
        charge.booking = booking;
        charge.times = 1;
        charge.persist();
    }

    @POST
    @Path("no-annotation")
    @Transactional
    public Response noAnnotation(Seats.Wanted wanted) {
        UUID id = hold(wanted);
        debit(id);
        return seats.conclude(id, true);
    }

    @POST
    @Path("requires-new")
    @Idempotent(anonymous = true)
    public Response requiresNew(Seats.Wanted wanted) {
        UUID id = hold(wanted);
        QuarkusTransaction.requiringNew().run(() -> debit(id));
        return seats.conclude(id, true);
    }

    @POST
    @Path("random-key")
    @Idempotent(anonymous = true)
    public Response randomKey(Seats.Wanted wanted) {
        UUID id = seats.hold(wanted);
        return seats.conclude(id, keyed.charge(id, UUID.randomUUID()));
    }

    @POST
    @Path("no-step")
    @Idempotent(anonymous = true)
    public Response noStep(Seats.Wanted wanted) {
        UUID id = hold(wanted);
        return seats.conclude(id, billing.charge(id));
    }
}
