package dev.curfew.samples.bank;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.util.List;

/** Pays in batches. */
@ApplicationScoped
public class Payrolls {
    @Inject
    Tenants tenants;

    @Inject
    Attempts attempts;

    @Transactional
    public List<Balance> pay(Tenant tenant, Payment payment) {
        return tenants.inTransaction(tenant, connection -> {
            attempts.record(tenant, payment);
            try (var update = connection.prepareStatement("UPDATE account SET balance = balance + ? WHERE id = ?");
                    var insert = connection.prepareStatement(
                            "INSERT INTO entry (reference, account, amount) VALUES (?, ?, ?)")) {
                for (var change : payment.changes().entrySet()) {
                    update.setLong(1, change.getValue());
                    update.setInt(2, change.getKey());
                    update.addBatch();
                    insert.setString(1, payment.reference());
                    insert.setInt(2, change.getKey());
                    insert.setLong(3, change.getValue());
                    insert.addBatch();
                }
                update.executeBatch();
                insert.executeBatch();
            }
            try (var select = connection.prepareStatement("SELECT * FROM account WHERE id = ?")) {
                select.setInt(1, payment.from());
                return Reports.balances(select.executeQuery());
            }
        });
    }
}
