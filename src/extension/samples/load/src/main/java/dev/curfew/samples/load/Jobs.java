package dev.curfew.samples.load;

import io.quarkus.scheduler.Scheduled;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;

/** Each run leaves a row, if it gets a connection. */
@ApplicationScoped
public class Jobs {
    @Inject
    Pool pool;

    @Inject
    Jdbc jdbc;

    @Scheduled(every = "${load.jobs-every:off}")
    Uni<Void> reactive() {
        return pool.preparedQuery(Sql.RUN).execute(Tuple.of("reactive")).replaceWithVoid();
    }

    @Scheduled(every = "${load.jobs-every:off}")
    void jdbc() throws SQLException {
        jdbc.run(Sql.RUN, "jdbc");
    }
}
