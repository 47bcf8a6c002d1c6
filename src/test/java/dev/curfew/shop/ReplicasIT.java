package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Service;
import dev.curfew.testing.Wire;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A second orders replica stops between an order's two commits, and the shared one carries on. */
class ReplicasIT extends SharedShop {
    @AutoClose
    private final Service replica =
            Shop.patient(Shop.ordersOn(ordersDb, network)).start();

    @Test
    void aFrozenReplicaHoldsUpNobodyAndReplaysTheOthersAnswerWhenItThaws() {
        network.script(held -> {});
        var frozen = sale.orderVia(replica.port()).sendAsync();
        Exchange charge = firstCall();
        replica.process().signal("STOP");
        charge.pass();
        sale.awaitBooks(Sale.CHARGED);

        Answer paid = sale.order().send().expect(201);
        replica.process().signal("CONT");

        assertReplays(paid, frozen.join());
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void theOrdersOfAKilledReplicaAreFinishedByARetryOrInTheBackground() {
        var charged = new Sale(shop);
        var uncharged = new Sale(shop);
        network.rule(held -> {});
        var callers = Stream.of(sale, charged, uncharged)
                .map(each -> each.orderVia(replica.port()).open())
                .toList();
        var charges = eventually().until(network::seen, seen -> seen.size() == 3);
        replica.close();
        callers.forEach(Wire::close);
        network.rule(Exchange::pass);
        charges.stream()
                .filter(call -> !call.body().contains(uncharged.account))
                .forEach(call -> call.deliver().join().expect(201));

        sale.order().send().expect(201);
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);

        Stream.of(charged, uncharged).forEach(Sale::makeOverdue);
        charged.awaitBooks(Sale.PAID_ONCE);
        uncharged.awaitBooks(Sale.ABANDONED);
        assertThat(charged.order().send().expect(201).header("Idempotent-Replayed"))
                .isEqualTo("true");
    }
}
