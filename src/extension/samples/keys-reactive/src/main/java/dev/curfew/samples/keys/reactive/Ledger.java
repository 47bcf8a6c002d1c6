package dev.curfew.samples.keys.reactive;

import dev.curfew.samples.endings.Endings;
import dev.curfew.samples.endings.Endings.Order;
import dev.curfew.samples.endings.Payment;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class Ledger {
    @WithTransaction
    public Uni<Payment> pay(Order order) {
        Endings.count(order.name);
        Payment payment = Payment.of(order.name);
        return Panache.getSession()
                .call(session -> session.persist(payment))
                .chain(() -> order.how.startsWith("doom")
                        ? Uni.createFrom().failure(new IllegalArgumentException())
                        : Uni.createFrom().item(payment));
    }
}
