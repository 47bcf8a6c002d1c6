package dev.curfew.internal.keys;

import static dev.curfew.internal.keys.ReactiveKeyClient.answerIn;
import static dev.curfew.internal.keys.RequestKey.REUSED;

import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Finish;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.postgres.Database;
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

/** Keeps keys and their answers in the table of the {@link KeyTable}. */
@Singleton
final class KeyStore implements Keys {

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
    private final ReactiveKeyClient client;

    KeyStore(Database db, ReactiveKeyClient client) {
        this.db = db;
        this.client = client;
    }

    @Override
    public Uni<Answer> once(Key key, Effect effect, Tuple arguments) {
        return onceOrElse(key, effect, arguments, () -> {
            throw new IllegalStateException("The effect yielded no answer, so its writes have been undone.");
        });
    }

    @Override
    public Uni<Answer> onceOrElse(Key key, Effect effect, Tuple arguments, Supplier<Uni<Answer>> otherwise) {
        return orReplay(key, apply(key, effect, arguments), otherwise);
    }

    @Override
    public Uni<Answer> once(Key key, Function<Statements, Uni<Answer>> work) {
        Uni<Answer> first = db.transaction(tx -> tx.optional(CLAIM, Tuple.of(key.id(), key.fingerprint()), row -> row)
                        .chain(stored -> stored.map(row -> read(key, row)).orElseGet(() -> runClaimed(tx, key, work))))
                .onFailure(Unstored.class)
                .recoverWithItem(unstored -> unstored.answer)
                .onFailure(failure -> failure instanceof Problem problem
                        && !problem.equals(REUSED)
                        && problem.status() >= 400
                        && KeySql.isStored(problem.status()))
                .recoverWithUni(refusal -> {
                    Answer answer = Answer.refusal((Problem) refusal);
                    return apply(key, STORE, Tuple.of(answer.status(), answer.body(), answer.location()));
                });
        return orReplay(key, first, null);
    }

    private static Uni<Answer> runClaimed(Statements tx, Key key, Function<Statements, Uni<Answer>> work) {
        AbstractScope scope = AbstractScope.current();
        scope.countKeyedTransaction(1);
        return Uni.createFrom()
                .deferred(() -> work.apply(tx))
                .onTermination()
                .invoke(() -> scope.countKeyedTransaction(-1))
                .call(answer -> KeySql.isStored(answer.status())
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

    @Override
    public Uni<Answer> finish(UUID keyId, Answer answer, Finish finish, Tuple arguments) {
        if (!KeySql.isStored(answer.status())) {
            return Uni.createFrom().item(answer);
        }
        return db.execute(finish.sql(), extend(arguments, answer.status(), answer.body(), answer.location(), keyId))
                .replaceWith(answer)
                .onFailure(KeySql::gaveNoAnswer)
                .recoverWithUni(() -> client.find(keyId).map(first -> {
                    if (first.isPresent() && !first.get().isFinished()) {
                        throw new IllegalStateException("The finish yielded no row, so its writes have been undone.");
                    }
                    return first.orElse(answer);
                }));
    }

    @Override
    public Uni<Optional<Answer>> find(Key key) {
        return client.stored
                .optional(key.id())
                .chain(found -> found.map(row -> read(key, row).map(Optional::of))
                        .orElseGet(() -> Uni.createFrom().item(Optional.empty())));
    }

    private Uni<Answer> apply(Key key, Effect effect, Tuple arguments) {
        return db.one(effect.sql(), extend(arguments, key.id(), key.fingerprint()), row -> answerIn(row, false));
    }

    private static Uni<Answer> read(Key key, Row row) {
        return ((RequestKey) key).matches(row.getUUID(3)).map(same -> {
            if (!same) {
                throw REUSED;
            }
            return answerIn(row, true);
        });
    }

    /** A repeat can trip over its first run's data before it reaches the key, so any such failure looks the key up. */
    private Uni<Answer> orReplay(Key key, Uni<Answer> first, @Nullable Supplier<Uni<Answer>> ifNoAnswer) {
        return first.onFailure(failure -> failure instanceof PgException
                        || (failure instanceof Problem problem && problem.status() < 499 && !problem.equals(REUSED)))
                .recoverWithUni(failure -> find(key).chain(stored -> {
                    Optional<Answer> answer = stored.or(() -> KeySql.unstored(failure));
                    if (answer.isPresent()) {
                        return Uni.createFrom().item(answer.get());
                    }
                    return ifNoAnswer != null && KeySql.gaveNoAnswer(failure)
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
