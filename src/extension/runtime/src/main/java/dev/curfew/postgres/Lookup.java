package dev.curfew.postgres;

import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read of one row by its key. Reads that come at the same moment share one statement, which costs far less than one
 * each, and no caller can tell: each has its own deadline and result, and sees all that was committed before it asked.
 * Get one from {@link Database#lookup}, and keep it.
 *
 * <p>The parts of a key are compared as the SQL type of their Java type: {@code String} as {@code text}, and so for
 * {@code UUID}, {@code Long}, {@code Integer} and {@code Boolean}. A key with any other part is read alone.
 */
public final class Lookup<T> {
    private static final Map<Class<?>, String> TYPES = Map.of(
            String.class,
            "text",
            UUID.class,
            "uuid",
            Long.class,
            "bigint",
            Integer.class,
            "integer",
            Boolean.class,
            "boolean");

    private final Database db;
    private final String sql;
    private final Function<Row, T> reader;
    private final Map<List<Class<?>>, SharedReads> byTypes = new ConcurrentHashMap<>();
    private volatile @Nullable SharedReads usual;

    Lookup(Database db, String sql, Function<Row, T> reader) {
        this.db = db;
        this.sql = sql;
        this.reader = reader;
    }

    /** The row, given a value for each of the statement's parameters. Without one, the caller gets a 404. */
    public Uni<T> one(@Nullable Object... key) {
        return row(key).map(row -> {
            if (row == null) {
                throw Statements.NO_ROW;
            }
            return reader.apply(row);
        });
    }

    /** The row, if there is one. */
    public Uni<Optional<T>> optional(@Nullable Object... key) {
        return row(key).map(row -> Optional.ofNullable(row).map(reader));
    }

    private Uni<Row> row(@Nullable Object[] key) {
        SharedReads reads = usual;
        if (reads == null || !reads.takes(key)) {
            if (key.length == 0
                    || !Stream.of(key).allMatch(part -> part != null && TYPES.containsKey(part.getClass()))) {
                return db.rows(sql, Tuple.wrap(key)).map(SharedReads::firstOf);
            }
            reads = byTypes.computeIfAbsent(
                    Stream.of(key).<Class<?>>map(Object::getClass).toList(),
                    types -> new SharedReads(
                            db, sql, types, types.stream().map(TYPES::get).toList()));
            usual = reads;
        }
        return reads.read(key);
    }
}
