package dev.curfew.shop.orders;

import dev.curfew.deadline.Scope;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Finish;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import dev.curfew.problem.Problem;
import dev.curfew.shop.orders.Order.Status;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.Json;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.UUID;

/** An order's life: reserve, charge, conclude. Whoever finds it unfinished may carry it on. */
@Singleton
final class Checkout {
    private static final Problem DECLINED =
            new Problem(402, "insufficient-funds", "The account cannot cover this order.");
    private static final Problem ABANDONED =
            new Problem(410, "order-abandoned", "The order was given up, and nothing was charged.");

    private static final Problem NO_PAYMENTS =
            Problem.unavailable("downstream-unavailable", "Payments is not available, so no order was placed.");

    /** Leaves the key unfinished, with the pending order as its body. */
    private static final Effect RESERVE = new Effect("""
            WITH item AS (
                UPDATE items SET stock = stock - $3::integer
                WHERE id = $2 AND stock >= $3 AND key_is_new RETURNING price_cents
            ), placed AS (
                INSERT INTO orders (id, key_id, owner, item_id, qty, total_cents, status)
                SELECT gen_random_uuid(), $4, $1, $2, $3, price_cents * $3, 'pending' FROM item
                RETURNING %s
            ), refused AS (
                SELECT EXISTS (SELECT FROM items WHERE id = $2) AS known WHERE NOT EXISTS (SELECT FROM placed)
            ), answer (status, body, location) AS (
                SELECT NULL::integer, to_json(placed)::text, NULL FROM placed
                UNION ALL SELECT %s FROM refused WHERE known
                UNION ALL SELECT %s FROM refused WHERE NOT known
            )""".formatted(
                    Order.COLUMNS,
                    Answer.columns(new Problem(422, "out-of-stock", "There is not enough stock.")),
                    Answer.columns(new Problem(422, "unknown-item", "There is no item with this itemId."))));

    /** Locks order, then item, then key. Counting the restock is what makes the key wait for it. */
    private static final Finish CONCLUDE = new Finish("""
            WITH concluded AS (
                UPDATE orders SET status = $2 WHERE id = $1 AND status = 'pending' RETURNING item_id, qty
            ), restocked AS (
                UPDATE items SET stock = stock + qty FROM concluded WHERE id = item_id AND $2 <> 'paid' RETURNING 1
            ), finished AS (
                SELECT FROM concluded WHERE (SELECT count(*) FROM restocked) >= 0
            )""");

    private final Keys keys;
    private final Payments payments;

    Checkout(Keys keys, Payments payments) {
        this.keys = keys;
        this.payments = payments;
    }

    Uni<Answer> place(Key key, String owner, String itemId, int qty) {
        // An order that cannot be charged would hold its stock for nothing.
        Uni<Answer> reserved = payments.isAvailable()
                ? keys.once(key, RESERVE, Tuple.of(owner, itemId, qty, key.id()))
                : keys.find(key).map(stored -> stored.orElseThrow(() -> NO_PAYMENTS));
        return reserved.chain(answer -> {
            if (answer.isFinished()) {
                return Uni.createFrom().item(answer);
            }
            Order pending = Json.decodeValue(answer.body(), Order.class);
            Scope.current().note("orderId", pending.id());
            return payments.charge(pending, owner).chain(status -> conclude(key.id(), pending.with(status)));
        });
    }

    Uni<Answer> conclude(UUID keyId, Order order) {
        Answer answer = order.status() == Status.PAID
                ? Answer.created(order, "/orders/" + order.id())
                : Answer.refusal(
                        (order.status() == Status.DECLINED ? DECLINED : ABANDONED).with("orderId", order.id()));
        return keys.finish(
                keyId, answer, CONCLUDE, Tuple.of(order.id(), order.status().label()));
    }
}
