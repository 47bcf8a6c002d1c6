package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeadlineChainIT extends SharedShop {
    @Test
    void hangingUpOnOrdersEndsTheStatementInPayments() {
        try (var lock = lockAccount()) {
            try (Wire caller = sale.order().open()) {
                eventually().until(() -> paymentsDb.stalled() == 1);
            }
            eventually().until(() -> paymentsDb.stalled() == 0);
        }
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);

        sale.order().send().expect(201);
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void theEndOfTheBudgetEndsTheStatementInPayments() {
        try (var lock = lockAccount()) {
            var answer = sale.order().timeoutMs(2000).sendAsync();
            eventually().until(() -> paymentsDb.stalled() == 1);

            Answer late = answer.join().expect(504, "deadline-exceeded");
            assertThat(Stream.of("stage", "budgetMs", "limitedBy", "outcome", "orderId")
                            .map(late::text))
                    .containsExactly(
                            "downstream",
                            "1950",
                            "caller",
                            "unknown",
                            firstCall().header("Idempotency-Key"));
            eventually().until(() -> paymentsDb.stalled() == 0);
        }
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);
    }

    @Test
    void anOrdersCallIsCritical() {
        sale.order().send().expect(201);
        assertThat(firstCall().header("X-Request-Criticality")).isEqualTo("critical");
    }

    @Test
    void noConnectionIsHeldWhilePaymentsIsCalled() {
        network.rule(held -> {});
        var answers = IntStream.range(0, 2 * POOL)
                .mapToObj(i -> sale.order(1, "key-" + i).sendAsync())
                .toList();
        eventually().until(() -> network.seen().size() == answers.size());

        eventually().until(() -> ordersDb.backends("state <> 'idle'").isEmpty());
        network.seen().forEach(Exchange::pass);
        answers.forEach(answer -> answer.join().expect(201));
    }

    @Test
    void hangingUpOnAPoolfulOfSlowSearchesEndsThemAllAndKeepsTheConnections() {
        sale.customer.get("/orders").send().expect(200);
        List<String> backends = ordersDb.backends("true");
        try (var slow = ordersDb.slow("items", FOREVER)) {
            var callers = Stream.generate(sale.customer.get("/items?q=lamp")::open)
                    .limit(POOL)
                    .toList();
            eventually().until(() -> ordersDb.stalled() == POOL);
            sale.customer.get("/orders").timeoutMs(4000).send().expect(200); // One search gives way.

            callers.forEach(Wire::close);
            eventually().until(() -> ordersDb.stalled() == 0);
        }
        sale.customer.get("/items?q=lamp").send().expect(200);
        assertThat(ordersDb.backends("true")).hasSize(POOL).isEqualTo(backends);
    }

    @Test
    void aWriteThatWasHungUpOnWhileWaitingForALockWritesNothing() {
        try (var lock = ordersDb.hold("SELECT FROM items WHERE id = ? FOR UPDATE", sale.item)) {
            try (Wire caller = sale.order().open()) {
                eventually().until(() -> ordersDb.stalled() == 1);
            }
            eventually().until(() -> ordersDb.stalled() == 0);
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
        sale.outcome().send().expect(404);
    }

    @Test
    void postgresEndsTheStatementOfAFrozenProcess() {
        try (var lock = lockAccount()) {
            var answer = shop.deposit(sale.account, 5, sale.key).timeoutMs(2000).sendAsync();
            eventually().until(() -> paymentsDb.stalled() == 1);
            payments.process().signal("STOP");
            try {
                eventually().until(() -> paymentsDb.stalled() == 0);
            } finally {
                payments.process().signal("CONT");
            }
            answer.join().expect(504, "deadline-exceeded");
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void aSpentBudgetIsRefusedBeforeAuthenticationAndAppliesNothing() {
        Answer spent = orders.http().post("/orders", "{").timeoutMs(50).send().expect(504, "deadline-exceeded");

        assertThat(List.of(spent.text("stage"), spent.text("outcome"))).containsExactly("arrival", "not-applied");
    }

    private TestDatabase.Hold lockAccount() {
        return paymentsDb.hold("SELECT FROM accounts WHERE id = ? FOR UPDATE", sale.account);
    }
}
