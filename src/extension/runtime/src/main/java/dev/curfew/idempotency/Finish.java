package dev.curfew.idempotency;

/**
 * The write that completes an unfinished {@link Effect}, in one statement with the storing of its answer.
 *
 * <p>It is a {@code WITH} list that ends in {@code finished AS (…)}, which yields a row only for the first to get
 * there. Make that row depend on every other write, so that the key is locked last and nothing can deadlock.
 */
public final class Finish {
    final String sql;

    public Finish(String with) {
        int own = Effect.parameters(with);
        sql = with + "\n" + """
                UPDATE idempotency_keys SET completed_at = now(), status = $%s, body = $%s, location = $%s
                WHERE id = $%s AND status IS NULL AND EXISTS (SELECT FROM finished)""".formatted(own + 1, own + 2, own + 3, own + 4);
    }
}
