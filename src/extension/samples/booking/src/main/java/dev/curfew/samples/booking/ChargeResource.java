package dev.curfew.samples.booking;

import dev.curfew.idempotency.Idempotent;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.UUID;

/** Stands in for the billing service. Only its keys keep it from charging twice. */
@Path("/charges/{booking}")
public class ChargeResource {
    @POST
    @Idempotent(anonymous = true, required = false)
    public boolean charge(UUID booking) {
        return add(booking, 1);
    }

    @PUT
    @Path("void")
    @Transactional
    public boolean voidUnlessCharged(UUID booking) {
        return add(booking, 0);
    }

    private static boolean add(UUID booking, int times) {
        return (Boolean) Charge.getEntityManager()
                .createNativeQuery("""
                        INSERT INTO charge (booking, times) VALUES (?1, ?2) ON CONFLICT (booking)
                        DO UPDATE SET times = charge.times + least(charge.times, excluded.times) RETURNING times > 0""")
                .setParameter(1, booking)
                .setParameter(2, times)
                .getSingleResult();
    }
}
