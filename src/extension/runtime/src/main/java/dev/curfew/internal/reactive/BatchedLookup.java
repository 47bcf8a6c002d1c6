package dev.curfew.internal.reactive;

import dev.curfew.postgres.Lookup;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands each read to the {@link SharedReads} for the types of its key. */
final class BatchedLookup<T> implements Lookup<T> {
    private final ReactiveDatabase db;
    private final String sql;
    private final Function<Row, T> reader;
    private final Map<List<Class<?>>, SharedReads> byTypes = new ConcurrentHashMap<>();
    private volatile @Nullable SharedReads usual;

    BatchedLookup(ReactiveDatabase db, String sql, Function<Row, T> reader) {
        this.db = db;
        this.sql = sql;
        this.reader = reader;
    }

    @Override
    public Uni<T> one(@Nullable Object... key) {
        return row(key).map(row -> {
            if (row == null) {
                throw AbstractStatements.NO_ROW;
            }
            return reader.apply(row);
        });
    }

    @Override
    public Uni<Optional<T>> optional(@Nullable Object... key) {
        return row(key).map(row -> Optional.ofNullable(row).map(reader));
    }

    private Uni<Row> row(@Nullable Object[] key) {
        SharedReads reads = usual;
        if (reads == null || !reads.takes(key)) {
            if (key.length == 0
                    || !Stream.of(key).allMatch(part -> part != null && LookupSql.canShare(part.getClass()))) {
                return db.rows(sql, Tuple.wrap(key)).map(SharedReads::firstOf);
            }
            reads = byTypes.computeIfAbsent(
                    Stream.of(key).<Class<?>>map(Object::getClass).toList(), types -> new SharedReads(db, sql, types));
            usual = reads;
        }
        return reads.read(key);
    }
}
