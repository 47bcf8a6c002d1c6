package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Changes a connection in a way that no rollback undoes, and changes it back. */
@Path("/session")
public class SessionStateResource {
    public enum State {
        SEARCH_PATH,
        SET_CONFIG,
        ADVISORY_LOCK,
        LISTEN
    }

    private record Change(String apply, String undo) {}

    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    private static Change change(State state) {
        return switch (state) {
            case SEARCH_PATH -> new Change("SET search_path = tenant, public", "RESET search_path");
            case SET_CONFIG ->
                new Change(
                        "SELECT set_config('search_path', 'tenant, public', false)",
                        "SELECT set_config('search_path', '\"$user\", public', false)");
            case ADVISORY_LOCK -> new Change("SELECT pg_advisory_lock(99)", "SELECT pg_advisory_unlock(99)");
            case LISTEN -> new Change("LISTEN news", "UNLISTEN news");
        };
    }

    @GET
    @Path("{state}/{wait}")
    public Uni<Void> use(@RestPath State state, @RestPath Waits.Kind wait, @RestQuery String id) {
        Change change = change(state);
        return journal.watch(
                id,
                "request",
                pool.withConnection(same -> same.query(change.apply())
                        .execute()
                        .chain(() -> waits.on(same, wait, id))
                        .eventually(() -> same.query(change.undo()).execute())));
    }

    /** A cancel skips this reset. */
    @GET
    @Path("reset-on-result")
    public Uni<Void> resetOnResult(@RestQuery String id) {
        Change change = change(State.SEARCH_PATH);
        return journal.watch(
                id,
                "request",
                pool.getConnection()
                        .chain(same -> same.query(change.apply())
                                .execute()
                                .chain(() -> waits.timer(id))
                                .onItemOrFailure()
                                .call((item, failure) ->
                                        same.query(change.undo()).execute())
                                .eventually(same::close)));
    }

    @GET
    @Path("borrow-timeout")
    public Uni<Void> borrowTimeout(@RestQuery boolean setConfig) {
        return pool.withConnection(same -> same.query("SHOW statement_timeout")
                .execute()
                .map(rows -> rows.iterator().next().getString(0))
                .call(() -> same.query("SET statement_timeout = '77s'").execute())
                .call(() -> same.query("SELECT 1").execute())
                .call(shown -> setConfig
                        ? same.preparedQuery("SELECT set_config('statement_timeout', $1, false)")
                                .execute(Tuple.of(shown))
                        : same.query("SET statement_timeout = '" + shown + "'").execute())
                .replaceWithVoid());
    }
}
