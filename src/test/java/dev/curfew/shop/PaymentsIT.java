package dev.curfew.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PaymentsIT extends SharedShop {
    private final String reference = Shop.unique("reference");

    @Test
    void depositsAddUpToTheBalanceLimit() {
        long rest = 1_000_000_000_000_000L - 1000;
        shop.deposit(sale.account, rest + 1, reference).send().expect(422, "balance-limit");

        assertThat(shop.deposit(sale.account, rest, sale.key).send().expect(201).json())
                .isEqualTo(Answer.parse("""
                {"accountId": "%s", "amountCents": %d, "balanceCents": 1000000000000000}""".formatted(sale.account, rest)));
        assertThat(shop.paymentsAdmin()
                        .get("/accounts/" + sale.account)
                        .send()
                        .expect(200)
                        .json())
                .isEqualTo(Answer.parse("""
                {"id": "%s", "balanceCents": 1000000000000000}""".formatted(sale.account)));
    }

    @Test
    void concurrentFirstDepositsOpenOneAccount() {
        atOnce(20, i -> shop.deposit(reference, 5, reference + i)).forEach(answer -> answer.expect(201));

        assertThat(paymentsDb.number("SELECT balance_cents FROM accounts WHERE id = ?", reference))
                .isEqualTo(100);
    }

    @Test
    void aCapturedReferenceHasOneResultUnderAnyKey() {
        getCharge().expect(404, "not-found");
        JsonNode captured = charge(200).send().expect(201).json();

        assertThat(captured).isEqualTo(Answer.parse("""
                {"reference": "%s", "accountId": "%s", "amountCents": 200, "status": "captured"}""".formatted(reference, sale.account)));
        assertThat(charge(200).send().expect(201).json()).isEqualTo(captured);
        charge(201).send().expect(422, "reference-reused");
        shop.charge(reference, "someone-else", 200, sale.key).send().expect(422, "reference-reused");
        assertThat(shop.voidCharge(reference).send().expect(200).json()).isEqualTo(captured);
        assertThat(getCharge().expect(200).json()).isEqualTo(captured);
        assertThat(sale.books().balance()).isEqualTo(800);
    }

    @Test
    void aDeclinedReferenceStaysDeclined() {
        charge(1001).send().expect(402, "insufficient-funds");
        shop.deposit(sale.account, 1, sale.key).send().expect(201);

        charge(1001).send().expect(402, "insufficient-funds");
        assertThat(shop.voidCharge(reference).send().expect(200).text("status")).isEqualTo("declined");
        assertThat(getCharge().expect(200).text("status")).isEqualTo("declined");
        assertThat(sale.books().balance()).isEqualTo(1001);
    }

    @Test
    void aChargeIsReplayedWithoutTouchingItsAccountWhetherCapturedOrDeclined() {
        var captured = charge(200);
        var declined = shop.charge(reference + "-more", sale.account, 801, reference);
        Answer taken = captured.send().expect(201);
        Answer refused = declined.send().expect(402);
        shop.deposit(sale.account, 1, sale.key).send().expect(201);

        try (var lock = paymentsDb.hold("SELECT FROM accounts WHERE id = ? FOR UPDATE", sale.account)) {
            assertReplays(taken, captured.send());
            assertReplays(refused, declined.send());
            shop.charge(reference + "-other", sale.account, 1, reference).send().expect(422, "idempotency-key-reused");
        }
        assertThat(sale.books().balance()).isEqualTo(801);
    }

    @Test
    void anUnknownAccountHasNoFunds() {
        shop.charge(reference, reference, 1, sale.key).send().expect(402, "insufficient-funds");
        shop.paymentsAdmin().get("/accounts/" + reference).send().expect(404, "not-found");
    }

    @Test
    void aVoidedReferenceCanNeverBeCharged() {
        JsonNode voided = shop.voidCharge(reference).send().expect(200).json();

        charge(200).send().expect(410, "charge-voided");
        assertThat(voided.get("status").asText()).isEqualTo("voided");
        assertThat(shop.voidCharge(reference).send().expect(200).json()).isEqualTo(voided);
        assertThat(getCharge().expect(200).json()).isEqualTo(voided);
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void concurrentChargesNeverOverdraw() {
        var answers = atOnce(20, i -> shop.charge(reference + i, sale.account, 300, reference + i));

        assertThat(answers)
                .extracting(Answer::status)
                .containsOnly(201, 402)
                .filteredOn(status -> status == 201)
                .hasSize(3);
        assertThat(sale.books().balance()).isEqualTo(100);
    }

    @Test
    void oneReferenceUnderManyKeysAtOnceIsDebitedOnce() {
        atOnce(20, i -> charge(600)).forEach(answer -> answer.expect(201));

        assertThat(sale.books()).isEqualTo(new Sale.Books(List.of(), List.of("captured"), 400, 10));
    }

    @Test
    void aVoidAndAChargeThatRaceAreToldTheSameState() {
        int captured = 0;
        for (int round = 0; round < 200; round++) {
            String raced = reference + round;
            var both = List.of(shop.charge(raced, sale.account, 1, raced), shop.voidCharge(raced));
            int first = round % 2;
            var answers = atOnce(2, i -> both.get(i ^ first));

            boolean chargeWon =
                    answers.get(1 - first).expect(200).text("status").equals("captured");
            answers.get(first).expect(chargeWon ? 201 : 410);
            captured += chargeWon ? 1 : 0;
        }
        assertThat(sale.books())
                .isEqualTo(new Sale.Books(List.of(), Collections.nCopies(captured, "captured"), 1000 - captured, 10));
    }

    private Http.Request charge(long cents) {
        return shop.charge(reference, sale.account, cents, Shop.unique("key"));
    }

    private Answer getCharge() {
        return shop.paymentsService().get("/charges/" + reference).send();
    }
}
