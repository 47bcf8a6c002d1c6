package dev.curfew.internal.keys;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.idempotency.Answer;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Uses {@link Database}. */
@Singleton
final class ReactiveKeyClient implements KeyClient {
    final Lookup<Row> stored;

    private final Database db;
    private final Pool pool;

    ReactiveKeyClient(Database db, Pool pool) {
        this.db = db;
        this.pool = pool;
        this.stored = db.lookup(KeyTable.read(1), row -> row);
    }

    static Answer answerIn(Row row, boolean replayed) {
        return new Answer(requireNonNullElse(row.getInteger(0), 0), row.getString(1), row.getString(2), replayed);
    }

    @Override
    public Uni<List<@Nullable String[]>> rows(String sql, @Nullable String... values) {
        return db.list(
                sql.replace('?', '$'),
                Tuple.from(Arrays.<@Nullable Object>asList((Object[]) values)),
                row -> IntStream.range(0, row.size()).mapToObj(row::getString).toArray(String[]::new));
    }

    @Override
    public void define(String ddl) {
        pool.query(ddl).execute().toCompletionStage().toCompletableFuture().join();
    }

    @Override
    public Uni<Optional<Answer>> find(UUID id) {
        return stored.optional(id).map(found -> found.map(row -> answerIn(row, true)));
    }
}
