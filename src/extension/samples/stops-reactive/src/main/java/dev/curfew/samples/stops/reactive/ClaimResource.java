package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlClient;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Takes a row, waits, and gives the row back in one of the usual ways. */
@Path("/claim")
public class ClaimResource {
    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    @Inject
    Claim claim;

    @RestClient
    Partner partner;

    private Uni<Void> takeAndWait(Waits.Kind wait, String id) {
        return Note.insert(pool, id).chain(() -> waits.on(pool, wait, id));
    }

    private static Uni<?> free(SqlClient on, String name) {
        return on.preparedQuery("DELETE FROM note WHERE name = $1").execute(Tuple.of(name));
    }

    @GET
    @Path("eventually/{wait}")
    public Uni<Void> eventually(@RestPath Waits.Kind wait, @RestQuery String id) {
        return takeAndWait(wait, id).eventually(() -> free(pool, id));
    }

    @GET
    @Path("on-failure/{wait}")
    public Uni<Void> onFailure(@RestPath Waits.Kind wait, @RestQuery String id) {
        return takeAndWait(wait, id).onFailure().call(() -> pool.withTransaction(tx -> free(tx, id)));
    }

    @GET
    @Path("second-connection/{wait}")
    public Uni<Void> secondConnection(@RestPath Waits.Kind wait, @RestQuery String id) {
        return pool.withConnection(first ->
                Note.insert(first, id).chain(() -> waits.on(first, wait, id)).eventually(() -> free(pool, id)));
    }

    @GET
    @Path("panache/{wait}")
    public Uni<Void> panache(@RestPath Waits.Kind wait, @RestQuery String id) {
        return Panache.withTransaction(() -> Note.save(id))
                .chain(() -> Panache.withSession(() -> waits.inSession(wait, id)))
                .onFailure()
                .call(() -> Panache.withTransaction(() -> Note.delete("name", id)));
    }

    /** It asks the bean only after a round trip, when the caller's answer has long been sent. */
    @GET
    @Path("request-scoped/{wait}")
    public Uni<Void> requestScoped(@RestPath Waits.Kind wait, @RestQuery String id) {
        claim.remember(id);
        return takeAndWait(wait, id)
                .eventually(() -> pool.query("SELECT pg_sleep(0.1)").execute().chain(() -> free(pool, claim.name())));
    }

    @GET
    @Path("remote/{wait}")
    public Uni<Void> remote(@RestPath Waits.Kind wait, @RestQuery String id) {
        return waits.on(pool, wait, id).eventually(() -> partner.write(id));
    }

    @GET
    @Path("slow-clean-up")
    public Uni<Void> slowCleanUp(@RestQuery double seconds, @RestQuery String id) {
        return journal.watch(
                id,
                "request",
                takeAndWait(Waits.Kind.QUERY, id)
                        .onFailure()
                        .call(() -> pool.preparedQuery("SELECT pg_sleep($1)")
                                .execute(Tuple.of(seconds))
                                .chain(() -> free(pool, id))));
    }

    @GET
    @Path("endless-clean-up")
    public Uni<Void> endlessCleanUp(@RestQuery String id) {
        return journal.watch(
                id, "request", takeAndWait(Waits.Kind.QUERY, id).onFailure().call(() -> waits.timer(id)));
    }
}
