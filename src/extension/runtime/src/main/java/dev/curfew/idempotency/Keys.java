package dev.curfew.idempotency;

import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.postgres.Statements;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a write once for each key. There are no leases: a repeat that meets its first try waits on the key's primary
 * key, is undone by the unique violation, and then gets the stored answer.
 *
 * <p>An application that uses this class gets the table {@code idempotency_keys}, the job {@code purge-keys} and the
 * endpoint {@code /outcomes}.
 */
@Singleton
public final class Keys {
    private static final Problem REUSED =
            new Problem(422, "idempotency-key-reused", "This Idempotency-Key was used for another request.");
    private static final Problem JUST_EXPIRED =
            Problem.unavailable("database-conflict", "The key expired while the request ran. Send it again.");

    private static final Effect STORE =
            new Effect("WITH answer (status, body, location) AS (VALUES ($1::integer, $2::text, $3::text))");

    private final Database db;
    private final Lookup<Row> stored;

    Keys(Database db) {
        this.db = db;
        this.stored = db.lookup(KeyTable.read(1), row -> row);
    }

    /** Runs a one-statement write. If it breaks a constraint of its own, that {@code PgException} comes through. */
    public Uni<Answer> once(Key key, Effect effect, Tuple arguments) {
        return orReplay(key, apply(db, key, effect, arguments));
    }

    /**
     * Runs a write that covers only the usual case, and is the cheaper for it. If it yields no answer, the key stays unused
     * and {@code otherwise} takes over. <b>It must then have written nothing</b>: let each write select from the one before,
     * and {@code answer} from the last.
     */
    public Uni<Answer> onceOrElse(Key key, Effect effect, Tuple arguments, Supplier<Uni<Answer>> otherwise) {
        Tuple all = extend(arguments, key.id(), key.fingerprint());
        return orReplay(
                key,
                db.optional(effect.sqlIfAnswered, all, row -> read(key, row))
                        .chain(answer -> answer.map(Uni.createFrom()::item).orElseGet(otherwise)));
    }

    /**
     * Runs a transaction and stores its answer in it. If the work fails with a 4xx {@code Problem}, it rolls back and
     * that refusal is stored. A 400, 401, 403, 408, 425, 429 or 5xx, thrown or returned, rolls back and is not stored.
     * Work outside Postgres is not undone, so do none in it.
     */
    public Uni<Answer> once(Key key, Function<Statements, Uni<Answer>> work) {
        Uni<Answer> first = db.transaction(tx -> work.apply(tx).chain(answer -> store(tx, key, answer)))
                .onFailure(failure -> failure instanceof Problem problem
                        && problem.status() >= 400
                        && Answer.isStored(problem.status()))
                .recoverWithUni(refusal -> store(db, key, Answer.refusal((Problem) refusal)));
        return orReplay(key, first);
    }

    /** Completes an unfinished key with this answer, or replays the answer of whoever got there first. */
    public Uni<Answer> finish(UUID keyId, Answer answer, Finish finish, Tuple arguments) {
        if (!Answer.isStored(answer.status())) {
            return Uni.createFrom().item(answer);
        }
        Tuple all = extend(arguments, answer.status(), answer.body(), answer.location(), keyId);
        return db.execute(finish.sql, all)
                .chain(stored -> stored == 1
                        ? Uni.createFrom().item(answer)
                        : find(keyId)
                                .map(first -> first.filter(Answer::isFinished).orElse(answer)));
    }

    /** What is stored under the key, without running anything. If that is for another request, the caller gets a 422. */
    public Uni<Optional<Answer>> find(Key key) {
        return stored.optional(key.id()).map(found -> found.map(row -> read(key, row)));
    }

    Uni<Optional<Answer>> find(UUID keyId) {
        return stored.optional(keyId).map(found -> found.map(row -> Answer.from(row, true)));
    }

    private static Uni<Answer> store(Statements on, Key key, Answer answer) {
        return apply(on, key, STORE, Tuple.of(answer.status(), answer.body(), answer.location()));
    }

    private static Uni<Answer> apply(Statements on, Key key, Effect effect, Tuple arguments) {
        return on.one(effect.sql, extend(arguments, key.id(), key.fingerprint()), row -> read(key, row));
    }

    /** A row that has only just been stored comes without its fingerprint. */
    private static Answer read(Key key, Row row) {
        UUID stored = row.getUUID(3);
        if (stored != null && !key.matches(stored)) {
            throw REUSED;
        }
        return Answer.from(row, stored != null);
    }

    /** A repeat can trip over its first run's data before it reaches the key, so any such failure looks the key up. */
    private Uni<Answer> orReplay(Key key, Uni<Answer> first) {
        return first.onFailure(failure -> failure instanceof PgException
                        || (failure instanceof Problem problem && problem.status() < 499 && !problem.equals(REUSED)))
                .recoverWithUni(failure -> find(key)
                        .chain(stored -> stored.or(() -> Effect.unstored(failure))
                                .map(Uni.createFrom()::item)
                                .orElseGet(
                                        () -> Uni.createFrom().failure(hitOwnKey(failure) ? JUST_EXPIRED : failure))));
    }

    private static boolean hitOwnKey(Throwable failure) {
        return failure instanceof PgException error && "idempotency_keys_pkey".equals(error.getConstraint());
    }

    private static Tuple extend(Tuple arguments, @Nullable Object... more) {
        Tuple all = Tuple.tuple();
        for (int i = 0; i < arguments.size(); i++) {
            all.addValue(arguments.getValue(i));
        }
        for (Object value : more) {
            all.addValue(value);
        }
        return all;
    }
}
