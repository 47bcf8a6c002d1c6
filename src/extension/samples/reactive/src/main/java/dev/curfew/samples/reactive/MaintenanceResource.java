package dev.curfew.samples.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.pgclient.PgConnection;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import io.vertx.pgclient.PgException;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestQuery;

/** The less common uses of a pool. */
@Path("/maintenance")
public class MaintenanceResource {
    @Inject
    Pool pool;

    @Inject
    @io.quarkus.reactive.datasource.ReactiveDataSource("replica")
    Instance<io.vertx.sqlclient.Pool> replica;

    @POST
    @Path("vacuum")
    public Uni<Void> vacuum() {
        return pool.query("VACUUM pg_catalog.pg_am").execute().replaceWithVoid();
    }

    @GET
    @Path("replica")
    public CompletionStage<Integer> replica(@RestQuery double seconds) {
        return replica.get()
                .query("SELECT pg_sleep(" + seconds + ")")
                .execute()
                .map(rows -> rows.size())
                .toCompletionStage();
    }

    @POST
    @Path("batch-and-cursor")
    public Uni<List<String>> batchAndCursor() {
        return pool.withTransaction(tx -> tx.query("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE")
                .execute()
                .chain(() -> tx.preparedQuery("INSERT INTO note (name) VALUES ($1)")
                        .executeBatch(List.of(Tuple.of("batch 1"), Tuple.of("batch 2"), Tuple.of("batch 3"))))
                .chain(
                        () -> tx.prepare(
                                "SELECT name || ' ' || current_setting('transaction_isolation') FROM note WHERE name LIKE 'batch%' ORDER BY 1"))
                .chain(query -> query.createStream(2)
                        .toMulti()
                        .map(row -> row.getString(0))
                        .collect()
                        .asList()));
    }

    /** It holds one connection while it asks for the other. */
    @GET
    @Path("listen")
    public Uni<String> listen() {
        return pool.withConnection(same -> {
            var heard = new CompletableFuture<String>();
            PgConnection.cast(same).notificationHandler(news -> heard.complete(news.getPayload()));
            return same.query("LISTEN news")
                    .execute()
                    .chain(() -> pool.query("NOTIFY news, 'hello'").execute())
                    .chain(() -> Uni.createFrom().completionStage(heard));
        });
    }

    @GET
    @Path("own-timeout")
    public Uni<String> ownTimeout() {
        return pool.withTransaction(tx -> tx.query("SET LOCAL statement_timeout = 100")
                        .execute()
                        .chain(() -> tx.query("SELECT pg_sleep(90)").execute()))
                .map(rows -> "finished")
                .onFailure(PgException.class)
                .recoverWithItem(PgException::getSqlState);
    }

    @POST
    @Path("failed-transaction")
    public Uni<String> failedTransaction() {
        return pool.withTransaction(
                        tx -> tx.query("SELECT 1 / 0").execute().onFailure().recoverWithNull())
                .map(rows -> "committed")
                .onFailure()
                .recoverWithItem(failure -> failure.getClass().getSimpleName());
    }
}
