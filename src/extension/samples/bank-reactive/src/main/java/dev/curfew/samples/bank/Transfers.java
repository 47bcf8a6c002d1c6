package dev.curfew.samples.bank;

import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.LockModeType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.hibernate.reactive.mutiny.Mutiny;

/** Pays through Hibernate, and calls another service between the debit and the credit. */
@ApplicationScoped
public class Transfers {
    @Inject
    Tenants tenants;

    @Inject
    Attempts attempts;

    @RestClient
    Screening screening;

    @WithTransaction
    public Uni<List<Balance>> make(Tenant tenant, Payment payment) {
        return tenants.withEntities(
                tenant,
                session -> attempts.record(tenant, payment)
                        .chain(() -> lock(session, payment))
                        .call(accounts -> book(session, payment, accounts, account -> account.id == payment.from()))
                        .call(session::flush)
                        .call(() -> screening.screen(payment.reference()))
                        .call(accounts -> book(session, payment, accounts, account -> account.id != payment.from()))
                        .map(accounts -> accounts.stream().map(Balance::of).toList()));
    }

    private static Uni<List<Account>> lock(Mutiny.Session session, Payment payment) {
        Uni<List<Account>> locked = Uni.createFrom().item(ArrayList::new);
        for (int id : payment.changes().keySet()) {
            locked = locked.call(accounts -> session.find(Account.class, id, LockModeType.PESSIMISTIC_WRITE)
                    .invoke(accounts::add));
        }
        return locked;
    }

    private static Uni<Void> book(
            Mutiny.Session session, Payment payment, List<Account> accounts, Predicate<Account> side) {
        var entries = new ArrayList<Entry>();
        accounts.stream().filter(side).forEach(account -> {
            long change = payment.changes().get(account.id);
            account.balance += change;
            entries.add(Entry.of(payment.reference(), account.id, change));
        });
        return session.persistAll(entries.toArray());
    }
}
