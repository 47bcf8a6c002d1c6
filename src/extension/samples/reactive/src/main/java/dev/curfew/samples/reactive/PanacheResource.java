package dev.curfew.samples.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.quarkus.hibernate.reactive.panache.common.WithSession;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** Hibernate Reactive with Panache. */
@Path("/panache")
public class PanacheResource {
    @Inject
    PoolResource pool;

    @Inject
    org.hibernate.reactive.mutiny.Mutiny.SessionFactory sessions;

    @GET
    @Path("sleep")
    @WithSession
    public Uni<Integer> sleep(@RestQuery double seconds) {
        return Panache.getSession()
                .chain(session -> session.createNativeQuery("SELECT 1 FROM pg_sleep(?1)", Integer.class)
                        .setParameter(1, seconds)
                        .getSingleResult());
    }

    @GET
    @Path("hog")
    public Uni<Integer> hog() {
        return sleep(90);
    }

    @GET
    @Path("other-hog")
    public Uni<Integer> otherHog() {
        return sleep(90);
    }

    @GET
    @Path("timeout")
    public Uni<String> timeout() {
        return sessions.withSession(
                session -> session.createNativeQuery("SELECT current_setting('statement_timeout')", String.class)
                        .getSingleResult());
    }

    @POST
    @Path("insert")
    public Uni<Void> insert(@RestQuery String name, @RestQuery double seconds) {
        return sessions.withSession(
                        session -> session.createNativeQuery("INSERT INTO note (name) SELECT ?1 FROM pg_sleep(?2)")
                                .setParameter(1, name)
                                .setParameter(2, seconds)
                                .executeUpdate())
                .replaceWithVoid();
    }

    @POST
    @Path("transaction")
    @WithTransaction
    public Uni<Void> transaction(@RestQuery String name, @RestQuery double seconds) {
        return Note.named(name).persistAndFlush().chain(() -> sleep(seconds)).replaceWithVoid();
    }

    @POST
    @Path("swallow")
    public Uni<Void> swallow(@RestQuery String name, @RestQuery double seconds) {
        return sleep(seconds).onFailure().recoverWithNull().chain(() -> transaction(name, 0));
    }

    @POST
    @Path("pause")
    @WithTransaction
    public Uni<Void> pause(@RestQuery String name, @RestQuery long millis) {
        var context = Vertx.currentContext();
        return Note.named(name)
                .persistAndFlush()
                .chain(() -> Uni.createFrom()
                        .emitter(done -> context.owner().setTimer(millis, timer -> done.complete(null))));
    }

    @POST
    @Path("later")
    public Uni<Void> later(@RestQuery double seconds) {
        return pool.later(seconds);
    }
}
