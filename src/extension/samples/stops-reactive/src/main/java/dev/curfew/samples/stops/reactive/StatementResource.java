package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.RestQuery;

/** Statements that are particular about the transaction around them. */
@Path("/statement")
public class StatementResource {
    @Inject
    Pool pool;

    @GET
    @Path("call-batch")
    public Uni<Void> callBatch(@RestQuery String id) {
        return pool.preparedQuery("CALL note_and_commit($1)")
                .executeBatch(List.of(Tuple.of(id), Tuple.of(id), Tuple.of(id)))
                .replaceWithVoid();
    }

    @GET
    @Path("call")
    public Uni<Void> call(@RestQuery String id) {
        return pool.preparedQuery("CALL note_and_commit($1)")
                .execute(Tuple.of(id))
                .replaceWithVoid();
    }

    @GET
    @Path("do")
    public Uni<Void> block(@RestQuery UUID id) {
        return pool.query("DO $$ BEGIN INSERT INTO note (name) VALUES ('" + id + "'); COMMIT; END $$")
                .execute()
                .replaceWithVoid();
    }

    @GET
    @Path("insert")
    public Uni<Void> insert(@RestQuery String id) {
        return Note.insert(pool, id);
    }

    /** Postgres cannot tell the parameter's type, so the driver prepares the statement a second time. */
    @GET
    @Path("optional-filter")
    public Uni<Integer> optionalFilter(@RestQuery String id) {
        return pool.preparedQuery("SELECT name FROM note WHERE $1 IS NULL OR name = $1")
                .execute(Tuple.of(id))
                .map(rows -> rows.size());
    }

    @GET
    @Path("panache-count")
    public Uni<Long> panacheCount(@RestQuery String id) {
        return Panache.withSession(() -> Note.count("name", id));
    }

    /** The third page waits at the gate. */
    @GET
    @Path("cursor")
    public Uni<Long> cursor() {
        return pool.withTransaction(
                tx -> tx.prepare("SELECT CASE WHEN n = 5 THEN pass_gate(1) END FROM generate_series(1, 6) n")
                        .chain(query -> query.createStream(2)
                                .toMulti()
                                .collect()
                                .with(Collectors.counting())
                                .eventually(query::close)));
    }
}
