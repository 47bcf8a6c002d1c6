package dev.curfew.postgres;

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

/**
 * A read of one row by its key. Reads that come at the same moment share one statement, which costs far less than one
 * each, and no caller can tell: each has its own deadline and result, and sees all that was committed before it asked.
 * Get one from {@link Database#lookup}, and keep it.
 *
 * <p>A part of a key that is a {@code String} takes the type that the statement asks for, such as {@code citext} or an
 * enum. A {@code UUID}, {@code Long}, {@code Integer} or {@code Boolean} has its own SQL type. A key with any other part is
 * read alone.
 */
public final class Lookup<T> {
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
