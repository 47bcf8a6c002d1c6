package dev.curfew.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Finish;
import dev.curfew.internal.sql.SqlStates;
import dev.curfew.internal.sql.SqlText;
import io.vertx.pgclient.PgException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Joins an application's write and the storing of its key into one statement, and reads why that has undone itself. */
public final class KeySql {
    public static final String SERIALIZATION_FAILURE = "40001";

    /** Postgres's answer to any statement after one that has failed. */
    public static final String IN_FAILED_TRANSACTION = "25P02";

    /** These say nothing final about the request, and nor does any status from 499 on. */
    private static final List<Integer> NEVER_STORED = List.of(400, 401, 403, 408, 425, 429);

    private static final Pattern UNSTORED = Pattern.compile(SqlStates.UNDO_MARK + "(\\d*)-([0-9a-f]*)");

    /**
     * Only an error undoes a statement's writes. The key's primary key raises it for a repeat. The cast raises it for
     * an answer that is missing or not to be stored, and carries that answer. A null body is refused by the table.
     */
    private static final String STORE = """
            INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
            SELECT $%s, $%s, CASE WHEN status IS NOT NULL THEN now() END,
                CASE WHEN answered IS NULL OR status::integer >= 499 OR status::integer = ANY (ARRAY%s)
                    THEN concat('%s', status, '-', encode(convert_to(body::text, 'UTF8'), 'hex'))::integer
                    ELSE status::integer END,
                body::text, location::text
            FROM (SELECT) AS always LEFT JOIN (SELECT *, true AS answered FROM answer) AS given ON true
            RETURNING status, body, location""";

    private KeySql() {}

    public static boolean isStored(int status) {
        return status < 499 && !NEVER_STORED.contains(status);
    }

    /** See {@link Effect}. */
    public static String effect(String with) {
        int own = SqlText.parameters(with);
        String stored = "curfew_stored AS MATERIALIZED (" + KeyTable.read(own + 1) + ")";
        String writes = SqlText.replace(with, Map.of("key_is_new", "NOT EXISTS (SELECT FROM curfew_stored)"));
        return SqlText.addFirst(writes, stored) + "\n"
                + STORE.formatted(own + 1, own + 2, NEVER_STORED, SqlStates.UNDO_MARK);
    }

    /** See {@link Finish}. */
    public static String finish(String with) {
        int own = SqlText.parameters(with);
        // Unlike an UPDATE, this finds its row by the index whatever the planner believes of the table.
        return with + "\n"
                + """
                , curfew_begun AS (%5$s), curfew_finished AS (
                    INSERT INTO idempotency_keys AS stored (completed_at, status, body, location, id, fingerprint)
                    SELECT now(), $%1$s::integer, $%2$s::text, $%3$s::text, $%4$s::uuid, fingerprint FROM curfew_begun
                    WHERE EXISTS (SELECT FROM finished)
                    ON CONFLICT (id) DO UPDATE SET completed_at = now(), status = excluded.status, body = excluded.body, location = excluded.location
                    WHERE stored.status IS NULL RETURNING 1)
                SELECT CASE WHEN count(*) > 0 OR (EXISTS (SELECT FROM finished) AND NOT EXISTS (SELECT FROM curfew_begun))
                    THEN 1 ELSE concat('%6$s', '-', count(*))::integer END
                FROM curfew_finished""".formatted(own + 1, own + 2, own + 3, own + 4, KeyTable.read(own + 4), SqlStates.UNDO_MARK);
    }

    /** Whether a statement has failed because it yielded no answer. */
    static boolean gaveNoAnswer(Throwable failure) {
        Matcher found = find(failure);
        return found.find() && found.group(1).isEmpty();
    }

    /** The answer that a statement has failed in order not to store. */
    static Optional<Answer> unstored(Throwable failure) {
        Matcher found = find(failure);
        return found.find() && !found.group(1).isEmpty()
                ? Optional.of(new Answer(
                        Integer.parseInt(found.group(1)),
                        new String(HexFormat.of().parseHex(found.group(2)), UTF_8),
                        null,
                        false))
                : Optional.empty();
    }

    private static Matcher find(Throwable failure) {
        return UNSTORED.matcher(failure instanceof PgException error ? String.valueOf(error.getDetail()) : "");
    }
}
