package dev.curfew.samples.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlClient;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Duration;
import org.jboss.resteasy.reactive.RestQuery;

/** The reactive pool, used as its own guide shows. */
@Path("/pool")
public class PoolResource {
    @Inject
    Pool pool;

    private static Uni<Void> insert(SqlClient on, String name, double seconds) {
        return on.preparedQuery("INSERT INTO note (name) SELECT $1 FROM pg_sleep($2)")
                .execute(Tuple.of(name, seconds))
                .replaceWithVoid();
    }

    @GET
    @Path("sleep")
    public Uni<Integer> sleep(@RestQuery double seconds) {
        return pool.preparedQuery("SELECT pg_sleep($1)")
                .execute(Tuple.of(seconds))
                .map(rows -> rows.size());
    }

    @GET
    @Path("hog")
    public Uni<Integer> hog() {
        return sleep(90);
    }

    @GET
    @Path("other-hog")
    public int otherHog() {
        return sleep(90).await().indefinitely();
    }

    @GET
    @Path("timeout")
    public Uni<String> timeout() {
        return pool.query("SHOW statement_timeout")
                .execute()
                .map(rows -> rows.iterator().next().getString(0));
    }

    @POST
    @Path("insert")
    public Uni<Void> insert(@RestQuery String name, @RestQuery double seconds) {
        return insert(pool, name, seconds);
    }

    @POST
    @Path("transaction")
    public Uni<Void> transaction(@RestQuery String name, @RestQuery double seconds) {
        return pool.withTransaction(tx -> insert(tx, name, 0)
                        .chain(() -> tx.preparedQuery("SELECT pg_sleep($1)").execute(Tuple.of(seconds))))
                .replaceWithVoid();
    }

    @POST
    @Path("swallow")
    public Uni<Void> swallow(@RestQuery String name, @RestQuery double seconds) {
        return sleep(seconds).onFailure().recoverWithNull().chain(() -> insert(pool, name, 0));
    }

    @POST
    @Path("pause")
    public Uni<Void> pause(@RestQuery String name, @RestQuery long millis) {
        return pool.withConnection(same -> same.query("BEGIN")
                .execute()
                .chain(() -> insert(same, name, 0))
                .onItem()
                .delayIt()
                .by(Duration.ofMillis(millis))
                .call(() -> same.query("COMMIT").execute()));
    }

    @POST
    @Path("later")
    public Uni<Void> later(@RestQuery double seconds) {
        pool.preparedQuery("INSERT INTO note (name) SELECT current_setting('statement_timeout') FROM pg_sleep($1)")
                .executeAndForget(Tuple.of(seconds));
        return Uni.createFrom().voidItem();
    }
}
