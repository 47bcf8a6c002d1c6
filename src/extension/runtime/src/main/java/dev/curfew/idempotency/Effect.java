package dev.curfew.idempotency;

import java.util.regex.Pattern;

/**
 * A write that commits together with its key in one statement, and so in one round trip.
 *
 * <p>It is a {@code WITH} list that ends in {@code answer (status, body, location) AS (…)}, which yields exactly one
 * row, refusals included. A null status leaves the key unfinished, for a {@link Finish}. Use plain inserts: on a repeat,
 * it is a unique violation that undoes the rest. The condition {@code key_is_new} is there to guard the first write with, so that a replay waits for no row lock.
 */
public final class Effect {
    private static final Pattern PARAMETER = Pattern.compile("\\$(\\d+)");

    final String sql;

    /** With no answer row the body is null, which the table refuses: nothing can commit without its key. */
    public Effect(String with) {
        int own = parameters(with);
        String isNew = "NOT EXISTS (SELECT FROM idempotency_keys WHERE id = $" + (own + 1) + ")";
        sql = with.replace("key_is_new", isNew)
                + """
                INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
                SELECT $%d, $%d, CASE WHEN status IS NOT NULL THEN now() END, status::integer, body::text, location::text
                FROM (SELECT) AS always LEFT JOIN answer ON true
                RETURNING status, body, location""".formatted(own + 1, own + 2).indent(1);
    }

    static int parameters(String sql) {
        return PARAMETER
                .matcher(sql)
                .results()
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .max()
                .orElse(0);
    }
}
