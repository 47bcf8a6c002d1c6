package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** Answers while the work that it began is still running. */
@Path("/background")
public class BackgroundResource {
    private static final String SLOW_INSERT = "INSERT INTO note (name) SELECT $1 FROM pg_sleep($2)";

    @Inject
    Pool pool;

    @Inject
    Guarded guarded;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    @RestClient
    Partner partner;

    /** The answer waits for the test, which first sees the work get under way. */
    private Uni<String> leave(String id, Uni<?> work) {
        journal.watch(id, "work", work).subscribe().with(item -> {}, failure -> {});
        return waits.timer(id + "-answer").replaceWith("accepted");
    }

    @GET
    @Path("retry")
    public Uni<String> retry(@RestQuery String id) {
        return leave(id, guarded.writeWithRetry(id));
    }

    @GET
    @Path("breaker")
    public Uni<String> breaker(@RestQuery String id) {
        return leave(id, guarded.withBreaker(id));
    }

    @GET
    @Path("chain")
    public Uni<String> chain(@RestQuery String id) {
        return leave(id, partner.read(id).chain(() -> partner.write(id)));
    }

    @GET
    @Path("timer-after-call")
    public Uni<String> timerAfterCall(@RestQuery String id) {
        return partner.read(id)
                .chain(() ->
                        leave(id, waits.timer(id).chain(() -> partner.write(id)).chain(() -> Note.insert(pool, id))));
    }

    @GET
    @Path("statement")
    public Uni<String> statement(@RestQuery double seconds, @RestQuery String id) {
        return leave(id, pool.preparedQuery(SLOW_INSERT).execute(Tuple.of(id, seconds)));
    }

    @GET
    @Path("batch")
    public Uni<String> batch(@RestQuery double seconds, @RestQuery String id) {
        return leave(
                id, pool.preparedQuery(SLOW_INSERT).executeBatch(List.of(Tuple.of(id, 0.0), Tuple.of(id, seconds))));
    }
}
