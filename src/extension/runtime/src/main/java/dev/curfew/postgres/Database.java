package dev.curfew.postgres;

import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.function.Function;

/**
 * The default datasource, with a short API. When the budget ends, the caller leaves or the {@code Uni} is cancelled, a
 * waiting statement never runs, a running one is stopped on the server, and an open transaction rolls back.
 */
public interface Database extends Statements {
    /**
     * Commits if the work succeeds and none of its statements has failed or been cancelled, and rolls back otherwise.
     * Only statements run on the function's argument belong to the transaction. The function runs on an event loop.
     */
    <T> Uni<T> transaction(Function<Statements, Uni<T>> work);

    /**
     * Declares a read by key, as in {@code db.lookup("SELECT id, name FROM items WHERE id = $1", Item::from)}. The
     * statement must be a query that changes nothing. The reader may find more columns in a row than it asked for.
     */
    <T> Lookup<T> lookup(String sql, Function<Row, T> reader);
}
