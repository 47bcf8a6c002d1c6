package dev.curfew.samples.stops.reactive.api;

import dev.curfew.deadline.Scope;
import dev.curfew.samples.stops.reactive.Journal;
import dev.curfew.samples.stops.reactive.Note;
import dev.curfew.samples.stops.reactive.Waits;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.function.Supplier;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Exempt work that waits and then writes, alone or in a transaction that was opened under the deadline. */
@Path("/exempt/{form}/{wait}")
public class ExemptResource {
    public enum Form {
        ANNOTATION,
        UNBOUNDED
    }

    @Inject
    Pool pool;

    @Inject
    Ledger ledger;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    private Uni<Void> exempt(Form form, String id, Supplier<Uni<Void>> work) {
        return switch (form) {
            case ANNOTATION -> ledger.exempt(() -> journal.watch(id, "work", work.get()));
            case UNBOUNDED -> Scope.unbounded(journal.watch(id, "work", work.get()));
        };
    }

    @GET
    @Path("alone")
    public Uni<Void> alone(@RestPath Form form, @RestPath Waits.Kind wait, @RestQuery String id) {
        return exempt(form, id, () -> waits.on(pool, wait, id).chain(() -> Note.insert(pool, id)));
    }

    @GET
    @Path("pool-transaction")
    public Uni<Void> poolTransaction(@RestPath Form form, @RestPath Waits.Kind wait, @RestQuery String id) {
        return pool.withTransaction(tx -> Note.insert(tx, id)
                .chain(() -> exempt(form, id, () -> waits.on(tx, wait, id).chain(() -> Note.insert(tx, id)))));
    }

    @GET
    @Path("panache-transaction")
    public Uni<Void> panacheTransaction(@RestPath Form form, @RestPath Waits.Kind wait, @RestQuery String id) {
        return Panache.withTransaction(() -> Note.save(id)
                .chain(() -> exempt(form, id, () -> waits.inSession(wait, id).chain(() -> Note.save(id)))));
    }
}
