package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.ArrayList;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;

/** The pool as a whole. */
@Path("/pool")
public class PoolResource {
    private static final String DESCRIBE = """
            SELECT pg_backend_pid(), current_setting('search_path'), current_setting('statement_timeout'),
                (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
                (SELECT count(*) FROM pg_listening_channels()), current_setting('sample.greeted', true)""";

    public record Connection(
            int pid, String searchPath, String statementTimeout, long locks, long channels, String greeted) {}

    @Inject
    Pool pool;

    @Inject
    Waits waits;

    /** Holds this many connections at once, and says what their next user finds on each. */
    @GET
    @Path("connections")
    public Uni<List<Connection>> connections(@RestQuery int count) {
        if (count == 0) {
            return Uni.createFrom().item(new ArrayList<>());
        }
        return pool.withConnection(held -> held.query(DESCRIBE)
                .execute()
                .map(rows -> rows.iterator().next())
                .map(row -> new Connection(
                        row.getInteger(0),
                        row.getString(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getString(5)))
                .chain(found -> connections(count - 1).invoke(others -> others.add(found))));
    }

    @GET
    @Path("hold")
    public Uni<Void> hold(@RestQuery int count) {
        return pool.withConnection(held -> count > 1 ? hold(count - 1) : waits.on(held, Waits.Kind.QUERY, ""));
    }

    @GET
    @Path("greet")
    @SuppressWarnings("deprecation")
    public void greet(@RestQuery boolean on) {
        pool.getDelegate()
                .connectHandler(
                        !on
                                ? null
                                : fresh -> fresh.query("SET sample.greeted = 'yes'")
                                        .execute()
                                        .onComplete(done -> fresh.close()));
    }
}
