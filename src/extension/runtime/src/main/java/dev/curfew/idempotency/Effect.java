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
 * row, refusals included. A null status leaves the key unfinished, for a {@link Finish}. A status that is never stored,
 * such as 429, undoes the writes. The condition {@code key_is_new} is false on a repeat. Only under
 * {@link Keys#onceOrElse} may it yield no row.
 */
public final class Effect {
    private static final Pattern UNSTORED = Pattern.compile("unstored-(\\d+)-([0-9a-f]*)");

    /** Only an error undoes a statement's writes, and this one carries the answer. A null body is refused by the table. */
    private static final String STORE = """
            INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
            SELECT $%s, $%s, CASE WHEN status IS NOT NULL THEN now() END,
                CASE WHEN status::integer >= 499 OR status::integer = ANY (ARRAY%s)
                    THEN concat('unstored-', status, '-', encode(convert_to(body::text, 'UTF8'), 'hex'))::integer
                    ELSE status::integer END,
                body::text, location::text
            FROM %s""";

    private static final String NEW_ROW = "status::integer, body::text, location::text, NULL::uuid AS fingerprint";

    /** Fails if there is no answer, so that nothing commits without its key. */
    final String sql;

    /** Stores nothing if there is no answer. With no join, Postgres can check a constant status while it plans. */
    final String sqlIfAnswered;

    /**
     * For writes that run on a repeat too. Use plain inserts: it is then a unique violation that undoes the rest. Guard
     * the first write with {@code key_is_new}, so that a replay waits for no row lock.
     */
    public Effect(String with) {
        this(with, false);
    }

    /**
     * For writes that all do nothing unless {@code key_is_new}, by that condition or by depending on one that has it. A
     * replay is then one round trip and no error. <b>A write that is not guarded is applied again by every repeat.</b>
     */
    public static Effect guarded(String with) {
        return new Effect(with, true);
    }

    private Effect(String with, boolean guarded) {
        int own = SqlText.parameters(with);
        String stored = "curfew_stored AS MATERIALIZED (" + KeyTable.read(own + 1) + ")";
        String isNew = "NOT EXISTS (SELECT FROM curfew_stored)";
        String writes = SqlText.addFirst(SqlText.replace(with, Map.of("key_is_new", isNew)), stored);
        String always = "(SELECT %s) AS always LEFT JOIN answer ON true RETURNING %s"
                .formatted(guarded ? "WHERE " + isNew : "", NEW_ROW);
        sql = writes + (guarded ? orReplay(store(own, always), "* FROM curfew_new") : "\n" + store(own, always));
        sqlIfAnswered = writes + orReplay(store(own, "answer"), NEW_ROW + " FROM answer");
    }

    private static String store(int own, String from) {
        return STORE.formatted(own + 1, own + 2, Answer.NEVER_STORED, from);
    }

    private static String orReplay(String store, String newRow) {
        return "\n, curfew_new AS (" + store + ")\nSELECT " + newRow + " UNION ALL SELECT * FROM curfew_stored";
    }

    /** The answer that a statement has failed in order not to store. */
    static Optional<Answer> unstored(Throwable failure) {
        Matcher found = UNSTORED.matcher(failure instanceof PgException error ? String.valueOf(error.getDetail()) : "");
        return found.find()
                ? Optional.of(new Answer(
                        Integer.parseInt(found.group(1)),
                        new String(HexFormat.of().parseHex(found.group(2)), UTF_8),
                        null,
                        false))
                : Optional.empty();
    }
}
