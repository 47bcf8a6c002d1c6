package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeysIT extends SharedShop {
    @Test
    void theSameRequestIsReplayedWhateverItsSpelling() {
        Answer first = sale.order().send().expect(201);
        String respelt = "{ \"qty\" : 2,\n \"item\\u0049d\" : \"" + sale.item + "\" }";

        assertThat(first.header("Idempotent-Replayed")).isNull();
        assertReplays(first, sale.order().send());
        assertReplays(
                first,
                sale.customer.post("/orders", respelt).key('"' + sale.key + '"').send());
        assertThat(network.seen()).hasSize(1);
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void aReplayWaitsForNoRowLock() {
        Answer first = sale.order().send().expect(201);
        try (var lock = ordersDb.hold("SELECT FROM items WHERE id = ? FOR UPDATE", sale.item)) {
            assertReplays(first, sale.order().send());
            sale.order(1, sale.key).send().expect(422, "idempotency-key-reused");
        }
    }

    @Test
    void theLongestKeyIsTheSameBareAndQuoted() {
        Answer first = sale.order(2, "a\"b\\ " + "k".repeat(250)).send().expect(201);

        assertReplays(
                first, sale.order(2, "\"a\\\"b\\\\ " + "k".repeat(250) + '"').send());
    }

    @Test
    void aMissingOrMalformedKeyIsRefused() {
        assertInvalid(
                sale.customer
                        .post("/orders", Map.of("itemId", sale.item, "qty", 2))
                        .send(),
                "Idempotency-Key");
        assertInvalid(sale.order().key("a-second-key").send(), "Idempotency-Key");
        for (String key : List.of("", "\"\"", "\"open", "\"a\"b", "\"a\\b\"", "a\tb", "é", "k".repeat(256))) {
            try (Wire wire = sale.order(2, key).open()) {
                assertInvalid(wire.answer(), "Idempotency-Key");
            }
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void aKeyWithAnotherBodyIsRefusedWhetherTheFirstIsFinishedOrNot() {
        strand(sale);
        sale.order(3, sale.key).send().expect(422, "idempotency-key-reused");
        assertThat(sale.books()).isEqualTo(Sale.RESERVED);

        sale.order().send().expect(201);
        sale.order(3, sale.key).send().expect(422, "idempotency-key-reused");
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void aKeyWithAnotherPathIsRefused() {
        Answer first = shop.deposit(sale.account, 5, sale.key).send().expect(201);

        shop.deposit(sale.item, 5, sale.key).send().expect(422, "idempotency-key-reused");
        assertReplays(first, shop.deposit(sale.account, 5, sale.key).send());
        assertThat(paymentsDb.column("SELECT balance_cents FROM accounts WHERE id IN (?, ?)", sale.account, sale.item))
                .containsExactly("1005");
    }

    @Test
    void aKeyBelongsToOneCallerAndOneOperation() {
        var other = new Sale(shop);
        sale.order().send().expect(201);
        other.order(2, sale.key).send().expect(201);
        assertThat(other.books()).isEqualTo(Sale.PAID_ONCE);

        Http both = payments.http().as(Tokens.TRUSTED.of("admin", "admin", "service"));
        shop.deposit(sale.account, 50, sale.key).send().expect(201);
        both.post("/charges", Map.of("reference", sale.key, "accountId", sale.account, "amountCents", 20))
                .key(sale.key)
                .send()
                .expect(201);
        assertThat(sale.books().balance()).isEqualTo(830);
    }

    @Test
    void anInvalidRequestBindsNothing() {
        sale.order(0, sale.key).send().expect(400);
        sale.order().timeoutMs(0).send().expect(504);
        sale.outcome().send().expect(404, "not-found");

        assertThat(sale.order().send().expect(201).header("Idempotent-Replayed"))
                .isNull();
    }

    @Test
    void fiftyRequestsWithOneKeyMakeOneOrderAndGetOneAnswer() {
        var answers = atOnce(50, i -> sale.order());

        var originals = answers.stream()
                .filter(answer -> answer.header("Idempotent-Replayed") == null)
                .toList();
        assertThat(originals).hasSize(1);
        answers.stream()
                .filter(answer -> !originals.contains(answer))
                .forEach(answer -> assertReplays(originals.get(0), answer));
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void proxiesThatSendEveryRequestTwiceMakeOneOrder() {
        try (var front = new HttpProxy(orders.port())) {
            front.rule(Exchange::duplicate);
            network.rule(Exchange::duplicate);

            sale.orderVia(front.port()).send().expect(201);
            assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
        }
    }

    @Test
    void theOutcomeFollowsAnOrderFromUnknownToCompleted() {
        sale.outcome().send().expect(404, "not-found");
        strand(sale);
        assertThat(sale.outcome().send().expect(200).json()).isEqualTo(Answer.parse("{\"state\": \"in-progress\"}"));

        Answer paid = sale.order().send().expect(201);
        assertThat(sale.outcome().send().expect(200).json()).isEqualTo(Answer.parse("""
                {"state": "completed", "status": 201, "body": %s}""".formatted(paid.body())));
    }

    @Test
    void theOutcomeOfARefusalIsItsProblem() {
        Answer refused =
                shop.charge(sale.key, sale.account, 1001, sale.key).send().expect(402);

        JsonNode outcome = shop.paymentsService()
                .get("/outcomes?operation=charge&key=" + sale.key)
                .send()
                .expect(200)
                .json();
        assertThat(outcome.get("status").intValue()).isEqualTo(402);
        assertThat(outcome.get("body")).isEqualTo(refused.json());
    }

    @Test
    void keysPastTheirRetentionArePurgedButYoungerAndUnfinishedOnesStay() {
        var unfinished = new Sale(shop);
        var younger = new Sale(shop);
        strand(unfinished);
        Answer kept = younger.order().send().expect(201);
        Answer first = sale.order().send().expect(201);
        ordersDb.execute("""
                INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body)
                SELECT gen_random_uuid(), gen_random_uuid(), now() - interval '2 days', 201, '{}' FROM generate_series(1, 30000)""");
        String age =
                "UPDATE idempotency_keys SET completed_at = completed_at - ?::interval WHERE id IN (SELECT key_id FROM orders WHERE owner = ?)";
        ordersDb.execute(age, "23 hours", younger.account);
        ordersDb.execute(age, "25 hours", sale.account);

        eventually()
                .until(() -> ordersDb.number(
                                "SELECT count(*) FROM idempotency_keys WHERE completed_at < now() - interval '1 day'")
                        == 0);

        assertThat(sale.order().send().expect(201).text("id")).isNotEqualTo(first.text("id"));
        assertReplays(kept, younger.order().send());
        assertThat(unfinished.outcome().send().text("state")).isEqualTo("in-progress");
    }
}
