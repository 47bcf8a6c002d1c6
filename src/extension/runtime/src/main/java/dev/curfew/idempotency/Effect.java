package dev.curfew.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.postgres.SqlText;
import io.vertx.pgclient.PgException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
    private static final Pattern UNSTORED = Pattern.compile("unstored-(\\d*)-([0-9a-f]*)");

    /**
     * Only an error undoes a statement's writes. The key's primary key raises it for a repeat. The cast raises it for
     * an answer that is missing or not to be stored, and carries that answer. A null body is refused by the table.
     */
    private static final String STORE = """
            INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
            SELECT $%s, $%s, CASE WHEN status IS NOT NULL THEN now() END,
                CASE WHEN answered IS NULL OR status::integer >= 499 OR status::integer = ANY (ARRAY%s)
                    THEN concat('unstored-', status, '-', encode(convert_to(body::text, 'UTF8'), 'hex'))::integer
                    ELSE status::integer END,
                body::text, location::text
            FROM (SELECT) AS always LEFT JOIN (SELECT *, true AS answered FROM answer) AS given ON true
            RETURNING status, body, location, NULL::uuid""";

    final String sql;

    public Effect(String with) {
        int own = SqlText.parameters(with);
        String stored = "curfew_stored AS MATERIALIZED (" + KeyTable.read(own + 1) + ")";
        String writes = SqlText.replace(with, Map.of("key_is_new", "NOT EXISTS (SELECT FROM curfew_stored)"));
        sql = SqlText.addFirst(writes, stored) + "\n" + STORE.formatted(own + 1, own + 2, Answer.NEVER_STORED);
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
