package dev.curfew.idempotency;

import dev.curfew.deadline.Scope;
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

    /** Yields what is stored, or else takes the key. A repeat that overlaps waits here for the first try to end. */
    private static final String CLAIM = """
            WITH stored AS MATERIALIZED (%s), claimed AS (
                INSERT INTO idempotency_keys (id, fingerprint, body) SELECT $1, $2, '' WHERE NOT EXISTS (SELECT FROM stored))
            SELECT * FROM stored""".formatted(KeyTable.read(1));

    /** Unlike an UPDATE, this finds its row by the index whatever the planner believes of the table. */
    private static final String ANSWER = """
            INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location) VALUES ($1, $2, now(), $3, $4, $5)
            ON CONFLICT (id) DO UPDATE SET completed_at = now(), status = excluded.status, body = excluded.body, location = excluded.location""";

    private final Database db;
    private final Lookup<Row> stored;

    Keys(Database db) {
        this.db = db;
        this.stored = db.lookup(KeyTable.read(1), row -> row);
    }

    /** Runs a one-statement write. If it breaks a constraint of its own, that {@code PgException} comes through. */
    public Uni<Answer> once(Key key, Effect effect, Tuple arguments) {
        return onceOrElse(key, effect, arguments, () -> {
            throw new IllegalStateException("The effect yielded no answer, so its writes have been undone.");
        });
    }

    /**
     * Runs a write that covers only the usual case, and is the cheaper for it. If it yields no answer, its writes are
     * undone, the key stays unused and {@code otherwise} takes over.
     */
    public Uni<Answer> onceOrElse(Key key, Effect effect, Tuple arguments, Supplier<Uni<Answer>> otherwise) {
        return orReplay(key, apply(key, effect, arguments), otherwise);
    }

    /**
     * Runs a transaction and stores its answer in it. The function does not run for a key that has an answer. If it fails
     * with a 4xx {@code Problem}, it rolls back and that refusal is stored. A 400, 401, 403, 408, 425, 429 or 5xx, thrown or
     * returned, rolls back and is not stored.
     *
     * <p>Only statements on the function's argument commit with the key. So while it runs, the stock database clients fail,
     * Hibernate included, as does a REST client's write that has no key of its own.
     */
    public Uni<Answer> once(Key key, Function<Statements, Uni<Answer>> work) {
        Uni<Answer> first = db.transaction(tx -> tx.optional(
                                CLAIM, Tuple.of(key.id(), key.fingerprint()), row -> read(key, row))
                        .chain(stored -> stored.map(Uni.createFrom()::item).orElseGet(() -> runClaimed(tx, key, work))))
                .onFailure(Unstored.class)
                .recoverWithItem(unstored -> unstored.answer)
                .onFailure(failure -> failure instanceof Problem problem
                        && !problem.equals(REUSED)
                        && problem.status() >= 400
                        && Answer.isStored(problem.status()))
                .recoverWithUni(refusal -> {
                    Answer answer = Answer.refusal((Problem) refusal);
                    return apply(key, STORE, Tuple.of(answer.status(), answer.body(), answer.location()));
                });
        return orReplay(key, first, null);
    }

    private static Uni<Answer> runClaimed(Statements tx, Key key, Function<Statements, Uni<Answer>> work) {
        Scope scope = Scope.current();
        scope.countKeyedTransaction(1);
        return Uni.createFrom()
                .deferred(() -> work.apply(tx))
                .onTermination()
                .invoke(() -> scope.countKeyedTransaction(-1))
                .call(answer -> Answer.isStored(answer.status())
                        ? tx.execute(
                                ANSWER,
                                Tuple.of(
                                        key.id(), key.fingerprint(), answer.status(), answer.body(), answer.location()))
                        : Uni.createFrom().failure(new Unstored(answer)));
    }

    /** Rolls the transaction back, and carries an answer that says nothing final. */
    private static final class Unstored extends RuntimeException {
        final transient Answer answer;

        Unstored(Answer answer) {
            super(null, null, false, false);
            this.answer = answer;
        }
    }

    /** Completes an unfinished key with this answer, or replays the answer of whoever got there first. */
    public Uni<Answer> finish(UUID keyId, Answer answer, Finish finish, Tuple arguments) {
        if (!Answer.isStored(answer.status())) {
            return Uni.createFrom().item(answer);
        }
        return db.execute(finish.sql, extend(arguments, answer.status(), answer.body(), answer.location(), keyId))
                .replaceWith(answer)
                .onFailure(Effect::gaveNoAnswer)
                .recoverWithUni(() -> find(keyId).map(first -> {
                    if (first.isPresent() && !first.get().isFinished()) {
                        throw new IllegalStateException("The finish yielded no row, so its writes have been undone.");
                    }
                    return first.orElse(answer);
                }));
    }

    /** What is stored under the key, without running anything. If that is for another request, the caller gets a 422. */
    public Uni<Optional<Answer>> find(Key key) {
        return stored.optional(key.id()).map(found -> found.map(row -> read(key, row)));
    }

    Uni<Optional<Answer>> find(UUID keyId) {
        return stored.optional(keyId).map(found -> found.map(row -> Answer.from(row, true)));
    }

    private Uni<Answer> apply(Key key, Effect effect, Tuple arguments) {
        return db.one(effect.sql, extend(arguments, key.id(), key.fingerprint()), row -> read(key, row));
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
    private Uni<Answer> orReplay(Key key, Uni<Answer> first, @Nullable Supplier<Uni<Answer>> ifNoAnswer) {
        return first.onFailure(failure -> failure instanceof PgException
                        || (failure instanceof Problem problem && problem.status() < 499 && !problem.equals(REUSED)))
                .recoverWithUni(failure -> find(key).chain(stored -> {
                    Optional<Answer> answer = stored.or(() -> Effect.unstored(failure));
                    if (answer.isPresent()) {
                        return Uni.createFrom().item(answer.get());
                    }
                    return ifNoAnswer != null && Effect.gaveNoAnswer(failure)
                            ? ifNoAnswer.get()
                            : Uni.createFrom().failure(hitOwnKey(failure) ? JUST_EXPIRED : failure);
                }));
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
