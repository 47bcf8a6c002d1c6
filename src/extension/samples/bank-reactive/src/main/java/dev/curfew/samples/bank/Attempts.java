package dev.curfew.samples.bank;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Records that a payment was tried, whatever becomes of it. */
@ApplicationScoped
public class Attempts {
    @Inject
    Tenants tenants;

    public Uni<Void> record(Tenant tenant, Payment payment) {
        return tenants.inTransaction(
                tenant,
                connection -> connection
                        .preparedQuery("INSERT INTO attempt VALUES ($1)")
                        .execute(Tuple.of(payment.reference()))
                        .replaceWithVoid());
    }
}
