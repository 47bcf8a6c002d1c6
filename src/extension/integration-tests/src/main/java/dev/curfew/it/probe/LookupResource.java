package dev.curfew.it.probe;

import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** A look-up whose key says what happens: one that ends in "slow" sleeps, and "bad" divides by zero. */
@Path("/probe/lookup")
public class LookupResource {
    public static final String SQL = """
            SELECT id, clock_timestamp()::text, statement_timestamp()::text, 1 / (id <> 'bad')::int,
                (SELECT setting::bigint FROM pg_settings WHERE name = 'statement_timeout')
            FROM probes WHERE id = $1 AND pg_sleep(CASE WHEN id LIKE '%slow' THEN 90 ELSE 0 END) IS NOT NULL""";

    private final Lookup<Found> probes;

    record Found(String id, String statement, long timeoutMs) {}

    LookupResource(Database db) {
        probes = db.lookup(SQL, row -> new Found(row.getString(0), row.getString(2), row.getLong(4)));
    }

    @GET
    public Uni<Found> find(@RestQuery String id) {
        return probes.one(id);
    }
}
