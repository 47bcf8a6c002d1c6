package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Sleeper;
import dev.curfew.samples.grpc.generated.Timeout;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;

/** Sleeps in Postgres, and says what its statement's timeout was. */
@io.quarkus.grpc.GrpcService
public class SleeperService implements Sleeper {
    @Inject
    Pool pool;

    private Uni<Timeout> query(Nap nap) {
        return pool.preparedQuery(
                        "SELECT (extract(epoch FROM current_setting('statement_timeout')::interval) * 1000)::bigint FROM pg_sleep($1)")
                .execute(Tuple.of(nap.getSeconds()))
                .map(rows -> Timeout.newBuilder()
                        .setMillis(rows.iterator().next().getLong(0))
                        .build());
    }

    @Override
    public Uni<Timeout> sleep(Nap nap) {
        return query(nap);
    }

    @Override
    @Blocking
    public Uni<Timeout> sleepBlocking(Nap nap) {
        return Uni.createFrom().item(query(nap).await().indefinitely());
    }

    @Override
    public Multi<Timeout> doze(Nap nap) {
        return Multi.createFrom().range(0, 3).onItem().transformToUniAndConcatenate(turn -> query(nap));
    }
}
