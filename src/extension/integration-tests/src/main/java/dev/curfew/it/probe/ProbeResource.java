package dev.curfew.it.probe;

import dev.curfew.deadline.Scope;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Downstreams;
import dev.curfew.outbound.Reply;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Statements;
import dev.curfew.problem.Problem;
import io.quarkus.virtual.threads.VirtualThreads;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.http.HttpMethod;
import io.vertx.sqlclient.Tuple;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestQuery;

/** Endpoints as a user of the runtime would write them. */
@Path("/probe")
public class ProbeResource {
    /** Far longer than any test waits. */
    public static final double FOR_EVER = 90;

    public static final AtomicInteger SPINNING = new AtomicInteger();
    private static final String INSERT = "INSERT INTO probes VALUES ($1)";
    private static final Effect NO_ANSWER = new Effect(
            "WITH row AS (" + INSERT + "), answer (status, body, location) AS (SELECT 200, '{}', NULL WHERE false)");

    private final Database db;
    private final Downstreams downstreams;
    private final Keys keys;
    private final ExecutorService virtualThreads;

    ProbeResource(Database db, Downstreams downstreams, Keys keys, @VirtualThreads ExecutorService virtualThreads) {
        this.virtualThreads = virtualThreads;
        this.db = db;
        this.downstreams = downstreams;
        this.keys = keys;
    }

    private static Uni<Integer> sleep(Statements on, double seconds) {
        return on.execute("SELECT pg_sleep($1)", Tuple.of(seconds));
    }

    @GET
    @Path("sleep")
    public Uni<Integer> sleep(@RestQuery double seconds) {
        return sleep(db, seconds);
    }

    /** None of its statements ever ends, so none is an outlier that must make room for others. */
    @GET
    @Path("hog")
    public Uni<Integer> hog() {
        return sleep(db, FOR_EVER);
    }

    @GET
    @Path("nap")
    public Uni<Integer> nap(@RestQuery double seconds) {
        return sleep(db, seconds);
    }

    @GET
    @Path("limited")
    @Operation(operationId = "limited")
    public Uni<Integer> limited() {
        return sleep(db, FOR_EVER);
    }

    @GET
    @Path("timeouts")
    public Uni<List<Long>> timeouts(@RestQuery boolean transaction) {
        String sql = "SELECT setting::bigint FROM pg_settings"
                + " WHERE name IN ('statement_timeout', 'idle_in_transaction_session_timeout') ORDER BY name DESC";
        return transaction
                ? db.transaction(tx -> tx.list(sql, Tuple.tuple(), row -> row.getLong(0)))
                : db.list(sql, Tuple.tuple(), row -> row.getLong(0));
    }

    @POST
    @Path("insert")
    public Uni<Integer> insert(@RestQuery String id) {
        return db.execute(INSERT, Tuple.of(id));
    }

    @POST
    @Path("transaction")
    public Uni<Object> transaction(@RestQuery String id, @RestQuery String then) {
        return db.transaction(tx -> tx.execute(INSERT, Tuple.of(id)).chain(() -> switch (then) {
            case "sleep" -> sleep(tx, FOR_EVER);
            case "idle" -> Uni.createFrom().nothing();
            case "refuse" -> Uni.createFrom().failure(Problem.notFound("No."));
            case "skip" ->
                tx.execute("INSERT INTO probes SELECT $1 FROM pg_sleep(90)", Tuple.of(id + "-slow"))
                        .ifNoItem()
                        .after(Duration.ofMillis(200))
                        .recoverWithItem(0);
            case "two" ->
                Uni.combine()
                        .all()
                        .unis(
                                sleep(tx, 0.2),
                                sleep(tx, FOR_EVER),
                                Uni.createFrom()
                                        .voidItem()
                                        .onItem()
                                        .delayIt()
                                        .by(Duration.ofMillis(100))
                                        .onItem()
                                        .failWith(() -> Problem.notFound("No.")))
                        .with(List::size);
            case "swallow" -> tx.execute(INSERT, Tuple.of(id)).onFailure().recoverWithItem(0);
            default -> tx.execute(INSERT, Tuple.of(id + then));
        }));
    }

    @GET
    @Path("blocking")
    @Blocking
    public int blocking() {
        return sleep(db, FOR_EVER).await().indefinitely();
    }

    @GET
    @Path("virtual")
    public Uni<String> virtual(@RestQuery double seconds) {
        // The executor behind @RunOnVirtualThread, which itself does not build on Java 17.
        return Uni.createFrom()
                .item(() -> {
                    sleep(db, seconds).await().indefinitely();
                    return Thread.currentThread().toString();
                })
                .runSubscriptionOn(virtualThreads);
    }

    @GET
    @Path("parallel")
    public Uni<Integer> parallel() {
        return Uni.combine()
                .all()
                .unis(
                        sleep(db, FOR_EVER),
                        sleep(db, FOR_EVER).runSubscriptionOn(Infrastructure.getDefaultWorkerPool()),
                        Uni.createFrom()
                                .voidItem()
                                .onItem()
                                .delayIt()
                                .by(Duration.ofMillis(1))
                                .chain(() -> sleep(db, FOR_EVER)),
                        downstreams.named("peer").send(Call.get("/")))
                .with(List::size);
    }

    @GET
    @Path("impatient")
    public Uni<Integer> impatient() {
        return sleep(db, FOR_EVER)
                .ifNoItem()
                .after(Duration.ofMillis(300))
                .recoverWithUni(Uni.createFrom().nothing());
    }

    @GET
    @Path("spin")
    @Blocking
    public String spin(@RestQuery boolean answerLate) {
        SPINNING.incrementAndGet();
        try {
            while (!answerLate || !Scope.current().timeLeft().isZero()) {
                if (!answerLate) {
                    Scope.current().check();
                }
                LockSupport.parkNanos(1_000_000);
            }
            return "late";
        } finally {
            SPINNING.decrementAndGet();
        }
    }

    @POST
    @Path("echo")
    public Uni<Map<String, Object>> echo(Map<String, Object> body) {
        return Uni.createFrom()
                .item(Map.of(
                        "body",
                        body,
                        "budgetMs",
                        AbstractScope.current().budget().millis()));
    }

    @POST
    @Path("call/{name}")
    public Uni<Integer> call(
            String name,
            @RestQuery String method,
            @RestQuery String key,
            @RestQuery Long withinMs,
            @RestQuery String header,
            @RestQuery int bytes) {
        Call call = Call.of(HttpMethod.valueOf(method == null ? "GET" : method), "/things/{}", "a/b c");
        call = header == null ? call : call.header("X-Own", header);
        call = key == null ? call : call.key(key);
        call = withinMs == null ? call : call.within(Duration.ofMillis(withinMs));
        call = bytes == 0 ? call : call.body("x".repeat(bytes));
        return downstreams.named(name).send(call).map(Reply::status);
    }

    @POST
    @Path("once")
    public Uni<Answer> once(@RestHeader(Key.HEADER) String key, Map<String, String> body) {
        return keys.once(
                Key.of(key, body),
                tx -> tx.execute(INSERT, Tuple.of(body.get("id"))).map(inserted -> {
                    if (body.containsKey("refuse")) {
                        throw new Problem(Integer.parseInt(body.get("refuse")), "refused", "No.");
                    }
                    if (body.containsKey("answer")) {
                        return Answer.of(Integer.parseInt(body.get("answer")), body);
                    }
                    return Answer.created(body, "/probe/" + body.get("id"));
                }));
    }

    @POST
    @Path("guarded")
    public Uni<Answer> guarded(@RestQuery String id) {
        var effect = new Effect("""
                WITH row AS (INSERT INTO probes SELECT $1 WHERE key_is_new),
                answer (status, body, location) AS (SELECT 201, '{}', NULL)""");
        return keys.once(Key.of(id, id), effect, Tuple.of(id));
    }

    /** Without a status it writes nothing, and leaves the key to an effect that refuses. */
    @POST
    @Path("usual")
    public Uni<Answer> usual(@RestQuery String id, @RestHeader Integer status) {
        Key key = Key.of(id, id);
        var usual = new Effect("""
                WITH row AS (INSERT INTO probes SELECT $1 WHERE key_is_new AND $2::integer IS NOT NULL RETURNING 1),
                answer (status, body, location) AS (SELECT $2, '{}', '/made' FROM row)""");
        var refusal = new Effect("WITH answer (status, body, location) AS (SELECT 409, '{}', NULL)");
        return keys.onceOrElse(key, usual, Tuple.of(id, status), () -> keys.once(key, refusal, Tuple.tuple()));
    }

    @POST
    @Path("no-answer")
    public Uni<Answer> noAnswer(@RestQuery String id) {
        return keys.once(Key.of(id, id), NO_ANSWER, Tuple.of(id));
    }
}
