package dev.curfew.it.probe;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.curfew.deadline.Jobs;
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
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestQuery;

/** Ordinary code that takes the less usual ways through the API. */
@Path("/edge")
public class EdgeResource {
    /** How many pieces of endless work have begun and not been cancelled. */
    public static final AtomicInteger ENDLESS = new AtomicInteger();

    private static final Effect REFUSING = new Effect("""
            WITH row AS (INSERT INTO probes VALUES ($1)), answer (status, body, location) AS (
                SELECT %s WHERE $2 UNION ALL SELECT %s WHERE NOT $2)""".formatted(
                    Answer.columns(new Problem(422, "too-cheap", "Orders start at $10.")),
                    Answer.columns(new Problem(429, "slow-down", "Später."))));

    private final Database db;
    private final Keys keys;
    private final Jobs jobs;
    private final Downstreams downstreams;

    record Login(
            String name,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String password) {}

    EdgeResource(Database db, Keys keys, Jobs jobs, Downstreams downstreams) {
        this.db = db;
        this.keys = keys;
        this.jobs = jobs;
        this.downstreams = downstreams;
    }

    private Uni<Integer> endless(boolean eager) {
        var retry = db.execute("SELECT pg_sleep(90)", Tuple.tuple()).onFailure().retry();
        return (eager ? retry : retry.withBackOff(Duration.ofMillis(10), Duration.ofMillis(20)))
                .indefinitely()
                .onSubscription()
                .invoke(ENDLESS::incrementAndGet)
                .onCancellation()
                .invoke(ENDLESS::decrementAndGet);
    }

    @GET
    @Path("endless/uni")
    public Uni<Integer> endlessUni(@RestQuery boolean eager) {
        return endless(eager);
    }

    @GET
    @Path("endless/multi")
    @jakarta.ws.rs.Produces(MediaType.APPLICATION_JSON)
    public Multi<Integer> endlessMulti() {
        return endless(false).toMulti();
    }

    @GET
    @Path("endless/job")
    public CompletionStage<Integer> endlessJob() {
        return jobs.run("limited", () -> endless(false));
    }

    @POST
    @Path("job")
    public CompletionStage<Integer> insertInAJob(@RestQuery String id) {
        return jobs.run("insert", () -> db.execute("INSERT INTO probes SELECT $1 FROM pg_sleep(1)", Tuple.of(id)));
    }

    @POST
    @Path("job/then")
    public Uni<Integer> insertAfterAJob(@RestQuery String id) {
        return Uni.createFrom()
                .completionStage(jobs.runBlocking(
                        "name", () -> AbstractScope.current().operation().name()))
                .chain(job -> db.execute(
                        "INSERT INTO probes VALUES ($1)",
                        Tuple.of(id + "-" + job + "-" + Scope.current().requestId())));
    }

    @POST
    @Path("conflicts")
    public Uni<Integer> conflictTwice() {
        var tries = new AtomicInteger();
        return db.transaction(tx -> tx.execute(
                        tries.incrementAndGet() < 3 ? "DO $$ BEGIN RAISE serialization_failure; END $$" : "SELECT",
                        Tuple.tuple()))
                .onFailure(Problem.withCode("database-conflict"))
                .retry()
                .atMost(3)
                .map(done -> tries.get());
    }

    @POST
    @Path("login")
    public Uni<Answer> login(@RestHeader(Key.HEADER) String key, Login body) {
        return keys.once(Key.of(key, body), tx -> Uni.createFrom().item(Answer.of(200, body)));
    }

    @POST
    @Path("refusing")
    public Uni<Answer> refusing(@RestQuery String id, @RestQuery boolean forGood) {
        return keys.once(Key.of(id, id), REFUSING, Tuple.of(id, forGood));
    }

    @POST
    @Path("sql")
    @Consumes("text/plain")
    public Uni<Integer> sql(String sql) {
        return db.execute(sql, Tuple.tuple());
    }

    @GET
    @Path("argument")
    public Uni<Integer> argument(@RestQuery String type, @RestHeader String value) {
        return db.execute("SELECT " + (type.equals("text") ? "$1::text::uuid" : "$1::uuid"), Tuple.of(value));
    }

    @GET
    @Path("brief")
    @Operation(operationId = "brief-statements")
    public Uni<Integer> brief(@RestQuery double seconds, @RestQuery long pauseMs) {
        return db.transaction(tx -> tx.execute("SELECT pg_sleep($1)", Tuple.of(seconds))
                .onItem()
                .delayIt()
                .by(Duration.ofMillis(pauseMs)));
    }

    @GET
    @Path("tuned")
    @Operation(operationId = "limited-call")
    public Uni<Integer> tuned() {
        return downstreams.named("tuned").send(Call.get("/")).map(Reply::status);
    }

    @GET
    @Path("reply")
    public Uni<String> reply(@RestQuery String name) {
        return downstreams
                .named(name)
                .send(Call.get("/"))
                .map(reply -> reply.body().toString());
    }
}
