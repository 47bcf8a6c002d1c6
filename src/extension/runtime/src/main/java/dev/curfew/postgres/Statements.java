package dev.curfew.postgres;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Runs SQL under the current scope's deadline, on the {@link Database} or inside one of its transactions. Timeouts,
 * overload and outages fail with a {@link Problem}; an error in the SQL itself fails with a {@code PgException}.
 */
public interface Statements {
    /** The first row. Without one, the caller gets a 404. */
    <T> Uni<T> one(String sql, Tuple arguments, Function<Row, T> reader);

    /** The first row, if there is one. */
    <T> Uni<Optional<T>> optional(String sql, Tuple arguments, Function<Row, T> reader);

    <T> Uni<List<T>> list(String sql, Tuple arguments, Function<Row, T> reader);

    /** The number of rows changed. */
    Uni<Integer> execute(String sql, Tuple arguments);
}
