package dev.curfew.samples.keys.orm;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.samples.endings.Endings.Order;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

@Path("/payments/virtual")
public class VirtualResource {
    @Inject
    Ledger ledger;

    @POST
    @Idempotent
    @RunOnVirtualThread
    public String pay(Order order) {
        return ledger.first(order) + " " + Thread.currentThread().isVirtual();
    }
}
