package dev.curfew.internal.reactive;

import dev.curfew.postgres.Statements;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Shapes the rows of a statement as the caller has asked. */
abstract class AbstractStatements implements Statements {
    static final Problem NO_ROW = Problem.notFound("There is no such resource.");

    abstract Uni<RowSet<Row>> rows(String sql, Tuple arguments);

    @Override
    public final <T> Uni<T> one(String sql, Tuple arguments, Function<Row, T> reader) {
        return rows(sql, arguments).map(rows -> {
            if (rows.size() == 0) {
                throw NO_ROW;
            }
            return reader.apply(rows.iterator().next());
        });
    }

    @Override
    public final <T> Uni<Optional<T>> optional(String sql, Tuple arguments, Function<Row, T> reader) {
        return rows(sql, arguments)
                .map(rows -> rows.size() == 0
                        ? Optional.empty()
                        : Optional.ofNullable(reader.apply(rows.iterator().next())));
    }

    @Override
    public final <T> Uni<List<T>> list(String sql, Tuple arguments, Function<Row, T> reader) {
        return rows(sql, arguments).map(rows -> {
            List<T> all = new ArrayList<>(rows.size());
            rows.forEach(row -> all.add(reader.apply(row)));
            return all;
        });
    }

    @Override
    public final Uni<Integer> execute(String sql, Tuple arguments) {
        return rows(sql, arguments).map(RowSet::rowCount);
    }
}
