package dev.curfew.samples.keys.orm;

import dev.curfew.idempotency.Step;
import dev.curfew.samples.endings.Endings;
import dev.curfew.samples.endings.Endings.Order;
import dev.curfew.samples.endings.Payment;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import java.util.UUID;

@ApplicationScoped
public class Ledger {
    @Inject
    EntityManager entities;

    @Transactional
    public Payment pay(Order order) {
        Endings.count(order.name);
        Payment payment = Payment.of(order.name);
        entities.persist(payment);
        if (order.how.startsWith("doom")) {
            throw new IllegalArgumentException();
        }
        return payment;
    }

    @Step(name = "first", abandoned = "giveUp")
    @Transactional
    public UUID first(Order order) {
        return pay(order).id;
    }

    @Step(name = "second", abandoned = "giveUp")
    @Transactional
    public UUID second(Order order) {
        return write(order.name + "-second").id;
    }

    @Step(name = "unreadable", abandoned = "giveUp")
    public Optional<Thread> unreadable(Order order) {
        write(order.name);
        return Optional.of(Thread.currentThread());
    }

    @Transactional
    public UUID firstInside(Order order) {
        return first(order);
    }

    @Transactional
    public Payment write(String name) {
        Payment payment = Payment.of(name);
        entities.persist(payment);
        return payment;
    }

    Response giveUp(UUID id) {
        return Response.status(410)
                .entity(write(entities.find(Payment.class, id).name + "-undone"))
                .build();
    }

    Response giveUp(Optional<Thread> never) {
        return Response.status(410).build();
    }
}
