package dev.curfew.idempotency;

import dev.curfew.internal.keys.KeySql;

/**
 * A write that commits together with its key in one statement, and so in one round trip.
 *
 * <p>It is a {@code WITH} list that ends in {@code answer (status, body, location) AS (…)}, which yields exactly one
 * row, refusals included. A null status leaves the key unfinished, for a {@link Finish}. A repeat, a missing answer and a
 * status that is never stored, such as 429, each fail the statement, which undoes its writes.
 *
 * <p>The condition {@code key_is_new} is false on a repeat. Put it on the first write, so that a replay waits for no row lock.
 */
public final class Effect {
    private final String sql;

    public Effect(String with) {
        sql = KeySql.effect(with);
    }

    /** The whole statement, as it is sent. The key's parameters come after yours. */
    public String sql() {
        return sql;
    }
}
