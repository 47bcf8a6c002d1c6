package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.shop.ChaosLoad.Try;
import dev.curfew.shop.ChaosLoad.Write;
import dev.curfew.testing.TestDatabase;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares what the callers were told with what the databases hold, once everything has settled. */
final class ChaosChecker {
    private static final Map<String, Integer> STATUS_OF_ORDER = Map.of("paid", 201, "declined", 402, "abandoned", 410);
    private static final Map<String, String> CHARGE_OF_ORDER =
            Map.of("paid", "captured", "declined", "declined", "abandoned", "voided");

    private final Map<String, String> violations = new HashMap<>();
    private final Map<String, Long> deposited = new HashMap<>();
    private final Shop shop;
    private final Set<String> reachedPayments;

    private ChaosChecker(Shop shop, Set<String> reachedPayments) {
        this.shop = shop;
        this.reachedPayments = reachedPayments;
    }

    /** The first violation of each kind. Takes the ids of the requests whose charge was seen on the network. */
    static Map<String, String> violations(Shop shop, ChaosLoad load, Set<String> reachedPayments) {
        var checker = new ChaosChecker(shop, reachedPayments);
        var orders = shop.ordersDb().rows("SELECT id::text, owner, qty, total_cents, status FROM orders");
        var byWrite =
                orders.stream().collect(Collectors.groupingBy(order -> order.get("owner") + "/" + order.get("qty")));
        for (Write write : load.writes) {
            checker.checkTries(write);
            if (write.isOrder()) {
                checker.checkOrder(write, byWrite.getOrDefault(write.customer() + "/" + write.amount(), List.of()));
            } else {
                checker.checkDeposit(write);
            }
        }
        checker.checkCharges(orders);
        checker.checkMoneyAndStock();
        checker.check(load.wrongReads.isEmpty(), "A read was wrong", load.wrongReads.peek());
        return checker.violations;
    }

    private void checkTries(Write write) {
        check(finalAnswers(write).map(Try::body).distinct().count() <= 1, "One key got different answers", write);
        check(finalAnswers(write).filter(each -> !each.replayed()).count() <= 1, "Two tries both came first", write);
        for (Try each : write.tries()) {
            check(Set.of(0, 201, 402, 410, 422, 503, 504).contains(each.status()), "Unexpected status", each);
            check(
                    each.status() < 500 || Set.of("unknown", "not-applied").contains(each.text("outcome")),
                    "No outcome",
                    each);
            check(
                    !notApplied(each) || !reachedPayments.contains(each.requestId()),
                    "Not applied, but sent a charge",
                    each);
        }
    }

    private void checkOrder(Write write, List<Map<String, Object>> rows) {
        check(rows.size() <= 1, "One key made several orders", write, rows);
        check(
                rows.isEmpty() || !write.tries().stream().allMatch(ChaosChecker::notApplied),
                "Not applied, but ordered",
                write);
        Map<String, Object> row = rows.isEmpty() ? Map.of() : rows.get(0);
        int status = rows.isEmpty() ? 422 : STATUS_OF_ORDER.getOrDefault((String) row.get("status"), -1);
        check(
                finalAnswers(write).allMatch(each -> each.status() == status),
                "The answer is not the order's state",
                write,
                row);
        for (Try each : write.tries()) {
            String id = each.text(each.status() == 201 ? "id" : "orderId");
            check(id.isEmpty() || id.equals(row.get("id")), "The answer names another order", each, row);
        }
        check(rows.isEmpty() || row.get("total_cents").equals(write.amount() * ChaosLoad.PRICE), "Wrong total", row);
    }

    /** A deposit leaves no row of its own, so its key says whether it happened, and the balance has to agree. */
    private void checkDeposit(Write write) {
        boolean applied = finalAnswers(write).findAny().isPresent()
                || eventually()
                                .pollDelay(Duration.ZERO)
                                .until(
                                        shop.paymentsAdmin().get("/outcomes?operation=deposit&key=" + write.key())
                                                ::send,
                                        outcome -> outcome.status() < 500)
                                .status()
                        == 200;
        check(
                !applied || !write.tries().stream().allMatch(ChaosChecker::notApplied),
                "Not applied, but deposited",
                write);
        if (applied) {
            deposited.merge(write.customer(), write.amount(), Long::sum);
        }
    }

    private void checkCharges(List<Map<String, Object>> orders) {
        var charges = new HashMap<Object, Map<String, Object>>();
        shop.paymentsDb().rows("SELECT * FROM charges").forEach(charge -> charges.put(charge.get("reference"), charge));
        for (var order : orders) {
            Map<String, Object> charge = charges.remove(order.get("id"));
            boolean agrees =
                    charge != null && charge.get("status").equals(CHARGE_OF_ORDER.get((String) order.get("status")));
            check(agrees, "An order and its charge disagree", order, charge);
            check(
                    !agrees
                            || charge.get("status").equals("voided")
                            || (order.get("owner").equals(charge.get("account_id"))
                                    && order.get("total_cents").equals(charge.get("amount_cents"))),
                    "The wrong account or amount was charged",
                    order,
                    charge);
        }
        check(charges.isEmpty(), "Charges without an order", charges.values());
    }

    private void checkMoneyAndStock() {
        var money = totals(shop.paymentsDb(), """
                SELECT id, balance_cents AS part FROM accounts
                UNION ALL SELECT account_id, amount_cents FROM charges WHERE status = 'captured'""");
        check(money.equals(deposited), "Balances and captured charges are not the deposits", money, deposited);
        var stock = totals(
                shop.ordersDb(),
                "SELECT id, stock AS part FROM items UNION ALL SELECT item_id, qty FROM orders WHERE status = 'paid'");
        check(stock.equals(ChaosLoad.STOCK), "Stock left and quantities paid are not the stock put in", stock);
        check(
                shop.ordersDb().number("SELECT count(*) FROM idempotency_keys WHERE status IS NULL") == 0,
                "A key is unfinished");
    }

    private static Map<String, Long> totals(TestDatabase database, String parts) {
        return database.rows("SELECT id, sum(part)::bigint AS total FROM (" + parts + ") parts GROUP BY id").stream()
                .collect(Collectors.toMap(row -> (String) row.get("id"), row -> (Long) row.get("total")));
    }

    private static Stream<Try> finalAnswers(Write write) {
        return write.tries().stream().filter(each -> each.status() > 0 && each.status() < 500);
    }

    private static boolean notApplied(Try attempt) {
        return attempt.status() >= 500 && attempt.text("outcome").equals("not-applied");
    }

    private void check(boolean holds, String violation, Object... evidence) {
        if (!holds) {
            violations.putIfAbsent(violation, violation + ": " + Arrays.toString(evidence));
        }
    }
}
