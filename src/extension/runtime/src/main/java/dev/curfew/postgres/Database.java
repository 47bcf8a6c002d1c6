package dev.curfew.postgres;

import dev.curfew.deadline.Task;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.function.Function;

/**
 * The only way to Postgres. When the budget ends, the caller leaves or the {@code Uni} is cancelled, a waiting
 * statement never runs, a running one is stopped on the server, and an open transaction rolls back.
 */
@Singleton
public final class Database extends Statements {
    private final Connections connections;

    Database(Connections connections) {
        this.connections = connections;
    }

    /**
     * Commits if the work succeeds and none of its statements has failed, and rolls back otherwise. Only statements
     * run on the function's argument belong to the transaction. The function runs on an event loop.
     */
    public <T> Uni<T> transaction(Function<Statements, Uni<T>> work) {
        return Task.uni(() -> new Transaction<>(connections, work));
    }

    @Override
    Uni<RowSet<Row>> rows(String sql, Tuple arguments) {
        return Task.uni(() -> new Loan<RowSet<Row>>(connections) {
            @Override
            void use(Session session) {
                run(session, sql, arguments).onComplete(this::end);
            }
        });
    }
}
