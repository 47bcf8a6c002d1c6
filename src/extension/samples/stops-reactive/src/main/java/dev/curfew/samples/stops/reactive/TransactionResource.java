package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlClient;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Transactions that write, wait, swallow any failure of that wait, write again and commit. */
@Path("/transaction")
public class TransactionResource {
    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    private static Uni<Void> swallow(Uni<Void> step) {
        return step.onFailure().recoverWithNull();
    }

    private Uni<Void> work(SqlClient on, Waits.Kind wait, String id) {
        return Note.insert(on, id)
                .chain(() -> swallow(waits.on(on, wait, id)))
                .chain(() -> swallow(Note.insert(on, id)));
    }

    @GET
    @Path("pool/{wait}")
    public Uni<Void> pool(@RestPath Waits.Kind wait, @RestQuery String id) {
        return pool.withTransaction(tx -> journal.watch(id, "work", work(tx, wait, id)));
    }

    @GET
    @Path("by-hand/{wait}")
    public Uni<Void> byHand(@RestPath Waits.Kind wait, @RestQuery String id) {
        return pool.withConnection(same -> journal.watch(
                id,
                "work",
                same.query("BEGIN")
                        .execute()
                        .chain(() -> work(same, wait, id))
                        .call(() -> same.query("COMMIT").execute())));
    }

    @GET
    @Path("panache/{wait}")
    public Uni<Void> panache(@RestPath Waits.Kind wait, @RestQuery String id) {
        return Panache.withTransaction(() -> journal.watch(
                id,
                "work",
                Note.save(id).chain(() -> swallow(waits.inSession(wait, id))).chain(() -> swallow(Note.save(id)))));
    }

    /** This one swallows nothing. */
    @GET
    @Path("strict-panache/{wait}")
    public Uni<Void> strictPanache(@RestPath Waits.Kind wait, @RestQuery String id) {
        return journal.watch(
                id, "request", Panache.withTransaction(() -> Note.save(id).chain(() -> waits.inSession(wait, id))));
    }
}
