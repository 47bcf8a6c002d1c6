package dev.curfew.samples.bank;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;

/** Pays in batches. */
@ApplicationScoped
public class Payrolls {
    @Inject
    Tenants tenants;

    @Inject
    Attempts attempts;

    public Uni<List<Balance>> pay(Tenant tenant, Payment payment) {
        var updates = new ArrayList<Tuple>();
        var entries = new ArrayList<Tuple>();
        payment.changes().forEach((account, change) -> {
            updates.add(Tuple.of(change, account));
            entries.add(Tuple.of(payment.reference(), account, change));
        });
        return tenants.inTransaction(
                tenant,
                connection -> attempts.record(tenant, payment)
                        .chain(() -> connection
                                .preparedQuery("UPDATE account SET balance = balance + $1 WHERE id = $2")
                                .executeBatch(updates))
                        .chain(() -> connection
                                .preparedQuery("INSERT INTO entry (reference, account, amount) VALUES ($1, $2, $3)")
                                .executeBatch(entries))
                        .chain(() -> connection
                                .preparedQuery("SELECT * FROM account WHERE id = $1")
                                .execute(Tuple.of(payment.from())))
                        .map(rows -> List.of(Balance.of(rows.iterator().next()))));
    }
}
