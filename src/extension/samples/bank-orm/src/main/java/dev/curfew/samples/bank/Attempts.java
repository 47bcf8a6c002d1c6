package dev.curfew.samples.bank;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Records that a payment was tried, whatever becomes of it. */
@ApplicationScoped
public class Attempts {
    @Inject
    Tenants tenants;

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    public void record(Tenant tenant, Payment payment) {
        tenants.inTransaction(tenant, connection -> {
            try (var insert = connection.prepareStatement("INSERT INTO attempt VALUES (?)")) {
                insert.setString(1, payment.reference());
                return insert.executeUpdate();
            }
        });
    }
}
