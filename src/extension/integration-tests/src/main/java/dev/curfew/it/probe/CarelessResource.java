package dev.curfew.it.probe;

import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Finish;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.resteasy.reactive.RestQuery;

/** Keyed writes whose own SQL does nothing against a repeat. Each run would add a row that begins with the id. */
@Path("/careless")
public class CarelessResource {
    public static final AtomicInteger FUNCTION_RUNS = new AtomicInteger();

    private static final String ADD = "INSERT INTO probes VALUES ($1::text || gen_random_uuid())";
    private static final String EFFECT = "WITH row AS (%s), answer (status, body, location) AS (SELECT %s)";

    private static final Effect ANSWERING = new Effect(EFFECT.formatted(ADD, "201, '{}', NULL"));
    private static final Effect SILENT = new Effect(EFFECT.formatted(ADD, "201, '{}', NULL WHERE false"));
    private static final Effect UNFINISHED =
            new Effect("WITH answer (status, body, location) AS (SELECT NULL::integer, '{}', NULL)");
    private static final Finish FINISH = new Finish("WITH finished AS (" + ADD + " RETURNING 1)");

    private final Keys keys;

    CarelessResource(Keys keys) {
        this.keys = keys;
    }

    @POST
    @Path("function")
    public Uni<Answer> function(@RestQuery String id) {
        return keys.once(Key.of(id, id), tx -> {
            FUNCTION_RUNS.incrementAndGet();
            return tx.execute(ADD, Tuple.of(id)).replaceWith(Answer.of(201, Map.of()));
        });
    }

    @POST
    @Path("effect")
    public Uni<Answer> effect(@RestQuery String id) {
        return keys.once(Key.of(id, id), ANSWERING, Tuple.of(id));
    }

    @POST
    @Path("usual")
    public Uni<Answer> usual(@RestQuery String id) {
        return keys.onceOrElse(Key.of(id, id), ANSWERING, Tuple.of(id), () -> effect(id));
    }

    @POST
    @Path("unusual")
    public Uni<Answer> unusual(@RestQuery String id) {
        return keys.onceOrElse(Key.of(id, id), SILENT, Tuple.of(id), () -> effect(id));
    }

    /** It finishes the key even if that has its answer. */
    @POST
    @Path("finish")
    public Uni<Answer> finish(@RestQuery String id) {
        Key key = Key.of(id, id);
        return keys.once(key, UNFINISHED, Tuple.tuple())
                .chain(() -> keys.finish(key.id(), Answer.of(201, Map.of()), FINISH, Tuple.of(id)));
    }
}
