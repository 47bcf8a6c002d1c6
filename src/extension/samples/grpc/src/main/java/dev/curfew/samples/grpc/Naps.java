package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Timeout;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;

/** Sleeps in Postgres, and says what the statement's timeout was. */
@Singleton
public class Naps {
    @Inject
    Pool pool;

    Uni<Timeout> take(Nap nap) {
        return pool.preparedQuery(
                        "SELECT (extract(epoch FROM current_setting('statement_timeout')::interval) * 1000)::bigint FROM pg_sleep($1)")
                .execute(Tuple.of(nap.getSeconds()))
                .map(rows -> Timeout.newBuilder()
                        .setMillis(rows.iterator().next().getLong(0))
                        .build());
    }
}
