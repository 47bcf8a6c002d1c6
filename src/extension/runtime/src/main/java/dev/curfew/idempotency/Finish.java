package dev.curfew.idempotency;

import dev.curfew.internal.keys.KeySql;

/**
 * The write that completes an unfinished {@link Effect}, in one statement with the storing of its answer.
 *
 * <p>It is a {@code WITH} list that ends in {@code finished AS (…)}, which yields a row only for the first to get
 * there. Make that row depend on every other write, so that the key is locked last and nothing can deadlock. For anyone
 * who comes later, the statement fails, which undoes whatever it has written.
 */
public final class Finish {
    private final String sql;

    public Finish(String with) {
        sql = KeySql.finish(with);
    }

    /** The whole statement, as it is sent. The key's parameters come after yours. */
    public String sql() {
        return sql;
    }
}
