package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetriesIT extends SharedShop {
    private static final Duration OUTAGE = Duration.ofSeconds(Long.getLong("outage.seconds", 4));

    static Stream<Arguments> passingFaults() {
        return Stream.of(
                arguments("request dropped", (Consumer<Exchange>) Exchange::drop),
                arguments("answer lost", (Consumer<Exchange>) Exchange::loseAnswer),
                arguments("503", refuse(503)),
                arguments("409 with Retry-After", refuse(409, "Retry-After", "1")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("passingFaults")
    void aPassingFaultIsRetriedWithTheSameKeyAndChargedOnce(String name, Consumer<Exchange> fault) {
        network.script(fault);

        String id = sale.order().send().expect(201).text("id");

        assertThat(network.seen())
                .as(name)
                .extracting(call -> call.header("Idempotency-Key"))
                .containsExactly(id, id);
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 403, 402, 409, 410, 200})
    void anAnswerThatIsNotFinalIsAskedForOnceAndLeavesTheOrderPending(int status) {
        network.rule(refuse(status));

        Answer answer = sale.order().send().expect(502, "downstream-rejected");

        assertThat(answer.text("outcome")).isEqualTo("unknown");
        assertThat(network.seen())
                .extracting(call -> call.header("Idempotency-Key"))
                .containsExactly(answer.text("orderId"));
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);
    }

    @Test
    void theChargeOfAnotherOrderPaysForNothing() {
        network.rule(
                call -> call.answer(201, "{\"reference\": \"" + UUID.randomUUID() + "\", \"status\": \"captured\"}"));
        sale.order().send().expect(502, "downstream-rejected");
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);
    }

    @Test
    void whileTheBreakerIsOpenANewOrderTakesNoStockAndAReplayWorks() {
        Answer paid = sale.order().send().expect(201);
        network.rule(refuse(500));
        eventually()
                .until(() -> sale.customer
                                        .get(paid.header("Location") + "?expand=payment")
                                        .send()
                                        .status()
                                == 200
                        && breakerState() > 0);
        eventually()
                .during(Duration.ofMillis(1500))
                .until(() ->
                        sale.order(1, Shop.unique("key")).send().text("code").equals("downstream-unavailable"));
        assertReplays(paid, sale.order().send());
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void whenEveryAnswerIsLostTheCallersRetryFindsTheCharge() {
        network.rule(Exchange::loseAnswer);
        Answer failed = sale.order().send().expect(503, "downstream-unavailable");
        assertThat(failed.header("Retry-After")).isNotNull();
        assertThat(network.seen()).hasSize(3);
        assertThat(sale.books()).isEqualTo(Sale.CHARGED);

        network.script();
        assertThat(sale.order().send().expect(201).text("id")).isEqualTo(failed.text("orderId"));
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void aCallerWhoseAnswerWasLostGetsItReplayed() {
        try (var front = new HttpProxy(orders.port())) {
            front.script(Exchange::loseAnswer);
            assertThatThrownBy(sale.orderVia(front.port())::send).hasCauseInstanceOf(IOException.class);

            assertThat(sale.orderVia(front.port()).send().expect(201).header("Idempotent-Replayed"))
                    .isEqualTo("true");
            assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
        }
    }

    @Test
    void aRefusedSecondAttemptDoesNotDeclineWhatTheFirstMayStillPay() {
        network.script(Exchange::drop, refuse(401));
        sale.order().send().expect(502, "downstream-rejected");
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);

        firstCall().deliver().join().expect(201);
        assertThat(sale.books()).isEqualTo(Sale.CHARGED);
        sale.makeOverdue();
        sale.awaitBooks(Sale.PAID_ONCE);
    }

    @Test
    void aRetryIsChargedTheFirstTotalAfterThePriceHasChanged() {
        strand(sale);
        shop.putItem(sale.item, 450, 8).send().expect(200);

        assertThat(sale.order().send().expect(201).text("totalCents")).isEqualTo("200");
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void withThreeCallsInTenFailingEveryOrderIsPaidOnce() {
        int count = Integer.getInteger("flaky.orders", 200);
        var random = new Random(1);
        List<Consumer<Exchange>> faults = List.of(Exchange::drop, Exchange::loseAnswer, refuse(500), refuse(503));
        network.rule(call -> (random.nextInt(10) < 3
                        ? faults.get(random.nextInt(faults.size()))
                        : (Consumer<Exchange>) Exchange::pass)
                .accept(call));
        shop.putItem(sale.item, 1, count).send().expect(200);
        shop.deposit(sale.account, count, sale.key).send().expect(201);

        for (int done = 0; done < count; done += 10) {
            var batch = IntStream.range(done, done + 10)
                    .mapToObj(i -> sale.order(1, "key-" + i))
                    .toList();
            eventually().until(() -> atOnce(10, batch::get).stream().allMatch(answer -> answer.status() == 201));
        }

        assertThat(sale.books())
                .isEqualTo(new Sale.Books(
                        Collections.nCopies(count, "paid"), Collections.nCopies(count, "captured"), 1000, 0));
    }

    @Test
    void inAnOutageRetriesStayInTheirBudgetAndTheBreakerOpensAndClosesAgain() {
        network.rule(Exchange::drop);
        long start = System.nanoTime();
        var tries = new AtomicInteger();
        var opened = new AtomicBoolean();

        eventually()
                .atMost(OUTAGE.plusSeconds(30))
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    atOnce(10, i -> sale.order().header("X-Request-Id", "try-" + tries.incrementAndGet()))
                            .forEach(answer -> answer.expect(503, "downstream-unavailable"));
                    opened.set(opened.get() || breakerState() == 2);
                    return opened.get() && System.nanoTime() - start > OUTAGE.toNanos();
                });

        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds() + 1;
        long calls = network.seen().stream()
                .map(call -> call.header("X-Request-Id"))
                .distinct()
                .count();
        assertThat(network.seen().size() - calls)
                .as("retries")
                .isLessThanOrEqualTo(tries.get() / 10 + 10 * seconds + 100);
        assertThat(calls).as("tries that reached payments").isLessThan(tries.get());
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);

        network.script();
        String order = sale.orderUntilFinal().expect(201).header("Location");
        eventually()
                .until(() ->
                        sale.customer.get(order + "?expand=payment").send().status() == 200 && breakerState() == 0);
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    private static double breakerState() {
        return orders.metric("curfew_downstream_breaker_state");
    }
}
