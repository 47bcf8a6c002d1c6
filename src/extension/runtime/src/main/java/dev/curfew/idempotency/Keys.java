package dev.curfew.idempotency;

import dev.curfew.postgres.Statements;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs a write once for each key. There are no leases: a repeat that meets its first try waits on the key's primary
 * key, is undone by the unique violation, and then gets the stored answer.
 *
 * <p>An application that uses this gets the table {@code idempotency_keys}, the job {@code purge-keys} and the
 * endpoint {@code /outcomes}.
 */
public interface Keys {
    /** Runs a one-statement write. If it breaks a constraint of its own, that {@code PgException} comes through. */
    Uni<Answer> once(Key key, Effect effect, Tuple arguments);

    /**
     * Runs a write that covers only the usual case, and is the cheaper for it. If it yields no answer, its writes are
     * undone, the key stays unused and {@code otherwise} takes over.
     */
    Uni<Answer> onceOrElse(Key key, Effect effect, Tuple arguments, Supplier<Uni<Answer>> otherwise);

    /**
     * Runs a transaction and stores its answer in it. The function does not run for a key that has an answer. If it fails
     * with a 4xx {@code Problem}, it rolls back and that refusal is stored. A 400, 401, 403, 408, 425, 429 or 5xx, thrown or
     * returned, rolls back and is not stored.
     *
     * <p>Only statements on the function's argument commit with the key. So while it runs, the stock database clients fail,
     * Hibernate included, as does a REST client's write that has no key of its own.
     */
    Uni<Answer> once(Key key, Function<Statements, Uni<Answer>> work);

    /** Completes an unfinished key with this answer, or replays the answer of whoever got there first. */
    Uni<Answer> finish(UUID keyId, Answer answer, Finish finish, Tuple arguments);

    /** What is stored under the key, without running anything. If that is for another request, the caller gets a 422. */
    Uni<Optional<Answer>> find(Key key);
}
