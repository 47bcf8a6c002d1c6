package dev.curfew.idempotency;

import dev.curfew.postgres.SqlText;

/**
 * The write that completes an unfinished {@link Effect}, in one statement with the storing of its answer.
 *
 * <p>It is a {@code WITH} list that ends in {@code finished AS (…)}, which yields a row only for the first to get
 * there. Make that row depend on every other write, so that the key is locked last and nothing can deadlock. For anyone
 * who comes later, the statement fails, which undoes whatever it has written.
 */
public final class Finish {
    final String sql;

    public Finish(String with) {
        int own = SqlText.parameters(with);
        // Unlike an UPDATE, this finds its row by the index whatever the planner believes of the table.
        sql = with + "\n" + """
                , curfew_begun AS (%5$s), curfew_finished AS (
                    INSERT INTO idempotency_keys AS stored (completed_at, status, body, location, id, fingerprint)
                    SELECT now(), $%1$s::integer, $%2$s::text, $%3$s::text, $%4$s::uuid, fingerprint FROM curfew_begun
                    WHERE EXISTS (SELECT FROM finished)
                    ON CONFLICT (id) DO UPDATE SET completed_at = now(), status = excluded.status, body = excluded.body, location = excluded.location
                    WHERE stored.status IS NULL RETURNING 1)
                SELECT CASE WHEN count(*) > 0 OR (EXISTS (SELECT FROM finished) AND NOT EXISTS (SELECT FROM curfew_begun))
                    THEN 1 ELSE concat('unstored-', '-', count(*))::integer END
                FROM curfew_finished""".formatted(own + 1, own + 2, own + 3, own + 4, KeyTable.read(own + 4));
    }
}
