package dev.curfew.shop.orders;

import com.fasterxml.jackson.annotation.JsonValue;
import io.vertx.sqlclient.Row;
import java.time.Instant;
import java.util.Locale;
import java.util.UUID;

/** An order as its owner sees it. */
record Order(UUID id, String itemId, int qty, long totalCents, Status status, Instant createdAt) {
    /** Named as in JSON, so that Postgres can write an order that Jackson can read. */
    static final String COLUMNS =
            "id, item_id AS \"itemId\", qty, total_cents AS \"totalCents\", status, created_at AS \"createdAt\"";

    public enum Status {
        PENDING,
        PAID,
        DECLINED,
        ABANDONED;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Order from(Row row) {
        return new Order(
                row.getUUID(0),
                row.getString(1),
                row.getInteger(2),
                row.getLong(3),
                Status.valueOf(row.getString(4).toUpperCase(Locale.ROOT)),
                row.getOffsetDateTime(5).toInstant());
    }

    Order with(Status next) {
        return new Order(id, itemId, qty, totalCents, next, createdAt);
    }
}
