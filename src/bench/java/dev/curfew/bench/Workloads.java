package dev.curfew.bench;

import static dev.curfew.bench.Request.NEW;
import static dev.curfew.bench.Request.get;
import static dev.curfew.bench.Request.post;
import static dev.curfew.bench.Request.put;
import static dev.curfew.bench.Rig.CALLERS;

import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;

/** What is sent to a shop that holds the data of sql/shop.sql and sql/history.sql, at {@code rows} rows. */
record Workloads(int rows) {
    private static final String CAPTURED = "\"captured\"";
    private static final String PAID = "\"paid\"";
    private static final String ITEM = "\"priceCents\"";
    private static final String BALANCE = "\"balanceCents\"";
    private static final int STORED_KEYS = 200;

    Workload getItem() {
        return read("get-item", ITEM, this::item);
    }

    Workload oneConnection() {
        return read("one-connection", ITEM, this::item);
    }

    /** The same reads, as the Quarkus peer serves them with no timeout. */
    static Workload plain(Workload reads) {
        return new Workload(
                reads.name(),
                reads.span(),
                200,
                ITEM,
                n -> get(n, "/plain" + reads.requests().apply(n).path()));
    }

    Workload page() {
        return read("page", ITEM, n -> get(n, "/items"));
    }

    Workload replay() {
        return new Workload("replay", STORED_KEYS, 201, CAPTURED, true, n -> charge(n, key(n), "customer-1"));
    }

    Workload spentBudget() {
        return refusal("spent-budget", 504, "deadline-exceeded", n -> item(n).timeout(0));
    }

    Workload charge() {
        return new Workload("charge", CALLERS, 201, CAPTURED, n -> charge(n, NEW, "customer-" + n));
    }

    Workload createOrder() {
        return new Workload("create-order", rows, 201, PAID, n -> order(n, NEW, "item-" + n));
    }

    Workload slowItem(int millis) {
        return read("slow-" + millis, "\"slow-" + millis + "\"", n -> get(n, "/items/slow-" + millis));
    }

    Workload search(String name, String query, String text) {
        return read("search-items-" + name, text, n -> get(n, "/items?" + query));
    }

    /** These are right only once each of their requests has been sent before. */
    List<Workload> replays() {
        return List.of(
                new Workload("create-order-replay", STORED_KEYS, 201, PAID, true, n -> order(n, key(n), "item-1")),
                new Workload("charge-replay", STORED_KEYS, 201, CAPTURED, true, n -> charge(n, key(n), "customer-1")),
                new Workload("deposit-replay", STORED_KEYS, 201, BALANCE, true, n -> deposit(n, key(n))));
    }

    List<Workload> reads(String itemCursor, String orderCursor) {
        return List.of(
                getItem(),
                search("rare", "q=obsidian", "obsidian"),
                search("common", "q=steel", "Steel"),
                search("missing", "q=zeppelin", "\"items\":[]"),
                search("deep-page", "cursor=" + itemCursor, ITEM),
                read("get-order", PAID, n -> get(owner(n), "/orders/" + orderId(n))),
                read("get-order-expand", CAPTURED, n -> get(owner(n), "/orders/" + orderId(n) + "?expand=payment")),
                read("list-orders", PAID, n -> get(owner(n), "/orders")),
                read("list-orders-big-caller", PAID, n -> get(0, "/orders")),
                read("list-orders-deep-page", PAID, n -> get(0, "/orders?cursor=" + orderCursor)),
                read("get-account", BALANCE, n -> get(n, "/accounts/customer-" + n % CALLERS)),
                read("get-charge", CAPTURED, n -> get(n, "/charges/" + orderId(n))),
                read("get-outcome", "completed", n -> get(n % STORED_KEYS, "/outcomes?operation=charge&key=" + key(n))),
                refusal("unknown-item", 404, "not-found", n -> get(n, "/items/item-" + n + "x")),
                refusal("invalid-request", 400, "invalid-request", n -> post(n, "/orders", NEW, "{\"qty\":1.5}")),
                refusal("bad-token", 401, "unauthenticated", n -> item(n).with("Authorization", "Bearer " + n)),
                refusal("key-reused", 422, "key-reused", n -> charge(n % STORED_KEYS, key(n), "customer-2")),
                spentBudget());
    }

    /** Each of these changes rows or adds some, but none touches the words that the searches look for. */
    List<Workload> writes() {
        String item = "{\"name\":\"Tin cup " + NEW + "\",\"priceCents\":100}";
        return List.of(
                createOrder(),
                new Workload("create-order-hot-item", rows, 201, PAID, n -> order(n, NEW, "item-1")),
                refusal("create-order-out-of-stock", 422, "out-of-stock", n -> order(n, NEW, "sold-out")),
                charge(),
                refusal("charge-no-funds", 402, "insufficient-funds", n -> charge(n, NEW, "customer-unknown")),
                new Workload("deposit", CALLERS, 201, BALANCE, n -> deposit(n, NEW)),
                new Workload("void-charge", rows, 200, "voided", n -> put(n, "/charges/" + NEW + "/void", "")),
                new Workload("put-item", rows, 200, ITEM, n -> put(n, "/items/item-" + (n / 8 * 8 + 2), item)));
    }

    private Workload read(String name, String text, IntFunction<Request> requests) {
        return new Workload(name, rows, 200, text, requests);
    }

    private Workload refusal(String name, int status, String code, IntFunction<Request> requests) {
        return new Workload(name, rows, status, code, requests);
    }

    private Request item(int n) {
        return get(n, "/items/item-" + n);
    }

    static Request order(int n, String key, String item) {
        return post(n, "/orders", key, "{\"itemId\":\"" + item + "\",\"qty\":1}");
    }

    static Request charge(int n, String key, String account) {
        String body = "{\"reference\":\"" + key + "\",\"accountId\":\"" + account + "\",\"amountCents\":100}";
        return post(n, "/charges", key, body);
    }

    private static Request deposit(int n, String key) {
        return post(n, "/accounts/customer-" + n + "/deposits", key, "{\"amountCents\":100}");
    }

    private static String key(int n) {
        return "stored-" + n % STORED_KEYS;
    }

    private int owner(int order) {
        return order < rows / 10 ? 0 : order % Math.min(CALLERS, rows / 25);
    }

    private static String orderId(int order) {
        return HexFormat.of().toHexDigits((int) (order * 2654435761L)) + "-0000-4000-8000-000000000000";
    }
}
