package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.HttpProxy.Exchange;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettlementIT extends SharedShop {
    @Test
    void aChargeThatArrivesAfterItsOrderWasAbandonedMovesNoMoney() {
        Exchange late = strand(sale);
        sale.makeOverdue();
        sale.awaitBooks(Sale.ABANDONED);

        late.deliver().join().expect(410, "charge-voided");
        sale.order().send().expect(410, "order-abandoned");
        assertThat(sale.books()).isEqualTo(Sale.ABANDONED);
        assertThat(network.seen()).extracting(Exchange::method).containsExactly("POST", "PUT");
    }

    @Test
    void aCallerWhoseChargeIsOvertakenBySettlementGetsTheSettledAnswer() {
        network.script(held -> {});
        var answer = sale.order().sendAsync();
        Exchange held = firstCall();
        sale.makeOverdue();
        sale.awaitBooks(Sale.ABANDONED);

        held.pass();
        answer.join().expect(410, "order-abandoned");
        assertThat(sale.books()).isEqualTo(Sale.ABANDONED);
    }

    @Test
    void anOrderWhoseChargeWasDeclinedIsSettledAsDeclined() {
        shop.putItem(sale.item, 501, 10).send().expect(200);
        strand(sale).deliver().join().expect(402);
        sale.makeOverdue();

        sale.awaitBooks(new Sale.Books(List.of("declined"), List.of("declined"), 1000, 10));
        sale.order().send().expect(402, "insufficient-funds");
    }

    @Test
    void ordersThatCannotBeSettledHoldUpNoOtherAndYoungOnesAreLeftAlone() {
        var locked = new Sale(shop);
        var unanswered = new Sale(shop);
        var young = new Sale(shop);
        Stream.of(locked, young, sale).forEach(SharedShop::strand);
        String stuck = strand(unanswered).header("Idempotency-Key");
        network.rule(call -> {
            if (!call.path().contains(stuck)) {
                call.pass();
            }
        });

        try (var lock = ordersDb.hold("SELECT FROM items WHERE id = ? FOR UPDATE", locked.item)) {
            Stream.of(unanswered, locked).forEach(Sale::makeOverdue);
            eventually().until(() -> network.seen().size() >= 2);
            sale.makeOverdue();
            sale.awaitBooks(Sale.ABANDONED);
            assertThat(List.of(unanswered.books(), young.books())).containsOnly(Sale.RESERVED);
        }

        var held = network.seen().stream()
                .filter(call -> call.path().contains(stuck))
                .toList();
        network.rule(Exchange::pass);
        held.forEach(Exchange::pass);
        Stream.of(unanswered, locked).forEach(each -> each.awaitBooks(Sale.ABANDONED));
    }
}
