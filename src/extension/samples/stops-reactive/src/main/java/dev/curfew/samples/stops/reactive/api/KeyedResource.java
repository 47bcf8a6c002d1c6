package dev.curfew.samples.stops.reactive.api;

import dev.curfew.deadline.Scope;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import dev.curfew.samples.stops.reactive.Note;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.quarkus.security.Authenticated;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** A mistake: writes inside {@code keys.once} that are not on its transaction. */
@Authenticated
@Path("/keyed")
public class KeyedResource {
    @Inject
    Keys keys;

    @POST
    @Path("entity")
    public Uni<Answer> entity(@HeaderParam(Key.HEADER) String key, @RestQuery String id) {
        return keys.once(
                Key.of(key, id),
                tx -> Panache.withTransaction(() -> Note.save(id)).replaceWith(Answer.of(201, id)));
    }

    @POST
    @Path("exempt-entity")
    public Uni<Answer> exemptEntity(@HeaderParam(Key.HEADER) String key, @RestQuery String id) {
        return keys.once(
                Key.of(key, id),
                tx -> Scope.unbounded(Uni.createFrom().deferred(() -> Panache.withTransaction(() -> Note.save(id))))
                        .replaceWith(Answer.of(201, id)));
    }

    @POST
    @Path("proper")
    public Uni<Answer> proper(@HeaderParam(Key.HEADER) String key, @RestQuery String id) {
        return keys.once(
                Key.of(key, id),
                tx -> tx.execute("INSERT INTO note (name) VALUES ($1)", Tuple.of(id))
                        .replaceWith(Answer.of(201, id)));
    }
}
