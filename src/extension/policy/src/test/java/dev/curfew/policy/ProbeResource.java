package dev.curfew.policy;

import dev.curfew.deadline.Scope;
import dev.curfew.idempotency.Key;
import dev.curfew.postgres.Database;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Map;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jboss.resteasy.reactive.RestQuery;

/** Shows what the policy lets through to an endpoint, and what it makes of a bug. */
@Path("/probe")
public class ProbeResource {
    private final Database db;
    private final JsonWebToken token;

    ProbeResource(Database db, JsonWebToken token) {
        this.db = db;
        this.token = token;
    }

    @POST
    @Path("echo")
    public Uni<Map<String, Object>> echo(
            @RestQuery String q, @HeaderParam(Key.HEADER) String key, Map<String, Object> body) {
        return Uni.createFrom()
                .item(Map.of(
                        "q",
                        String.valueOf(q),
                        "body",
                        body,
                        "caller",
                        Scope.current().caller(),
                        "issuer",
                        token.getIssuer()));
    }

    @GET
    @Path("nap")
    public Uni<Integer> nap(@RestQuery double seconds) {
        return db.execute("SELECT pg_sleep($1)", Tuple.of(seconds));
    }

    @GET
    @Path("bug")
    public Uni<Integer> bug() {
        return db.execute("SELECT secret FROM nowhere", Tuple.tuple());
    }
}
