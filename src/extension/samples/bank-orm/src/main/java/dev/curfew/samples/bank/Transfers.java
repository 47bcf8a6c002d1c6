package dev.curfew.samples.bank;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.transaction.Transactional;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Pays through Hibernate, and calls another service between the debit and the credit. */
@ApplicationScoped
public class Transfers {
    @Inject
    EntityManager entities;

    @Inject
    Tenants tenants;

    @Inject
    Attempts attempts;

    @RestClient
    Screening screening;

    @Transactional
    public List<Balance> make(Tenant tenant, Payment payment) {
        return tenants.withEntities(tenant, () -> {
            attempts.record(tenant, payment);
            var accounts = new ArrayList<Account>();
            for (int id : payment.changes().keySet()) {
                accounts.add(entities.find(Account.class, id, LockModeType.PESSIMISTIC_WRITE));
            }
            book(payment, accounts, account -> account.id == payment.from());
            entities.flush();
            screening.screen(payment.reference());
            book(payment, accounts, account -> account.id != payment.from());
            return accounts.stream().map(Balance::of).toList();
        });
    }

    private void book(Payment payment, List<Account> accounts, Predicate<Account> side) {
        accounts.stream().filter(side).forEach(account -> {
            long change = payment.changes().get(account.id);
            account.balance += change;
            entities.persist(Entry.of(payment.reference(), account.id, change));
        });
    }
}
