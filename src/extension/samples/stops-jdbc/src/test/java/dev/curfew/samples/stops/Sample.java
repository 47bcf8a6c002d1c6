package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A running build of the service with all that it talks to. The tests share them, and they end with the JVM. */
final class Sample {
    static final Primary PRIMARY = new Primary();
    private static final Postgres TWO_PHASE = Postgres.embedded("fsync=off", "max_prepared_transactions=4");
    private static final Map<String, Sample> STARTED = new ConcurrentHashMap<>();

    final TestDatabase db = withSchema(Postgres.sharedDatabase());
    final TestDatabase replicated = withSchema(PRIMARY.newDatabase());
    final TestDatabase twoPhase = withSchema(TWO_PHASE.newDatabase());
    final TcpProxy network = new TcpProxy(db);
    final HttpProxy downstream = new HttpProxy(0);
    final Service service;
    private final String name;

    private Sample(String name) {
        this.name = name;
        service = Service.plain(db)
                .set(
                        "quarkus.datasource.remote.jdbc.url",
                        "jdbc:" + db.through(network.port()).url())
                .set("quarkus.datasource.pooled.jdbc.url", behindPgBouncer("transaction"))
                .set("quarkus.datasource.statementwise.jdbc.url", behindPgBouncer("statement"))
                .set("quarkus.rest-client.downstream.url", downstream.url())
                .set("quarkus.rest-client.unreachable.url", "http://127.0.0.1:" + Scratch.port());
        connect("replicated", replicated);
        connect("left", twoPhase);
        connect("right", twoPhase);
        switch (name) {
            case "stock" -> service.app(Path.of("../stops-jdbc-stock/target/quarkus-app"));
            case "curfew" ->
                service.set("curfew.operations.report-make.p99", "300ms").set("curfew.deadline.clean-up", "10s");
            case "limited" -> service.set("curfew.deadline.p99", "1s");
            default -> throw new IllegalArgumentException(name);
        }
        service.start();
        assertThat(service.log().matches("(?s).*Installed features[^\n]*curfew.*"))
                .isEqualTo(!name.equals("stock"));
        warmUp();
    }

    /**
     * {@code stock} is built without the extension. In {@code curfew} only a header gives a request a deadline, and clean-up has ten seconds. In
     * {@code limited} every request has a limit of about three seconds. JUnit turns a name into a sample with this.
     */
    static Sample named(String name) {
        return STARTED.computeIfAbsent(name, Sample::new);
    }

    static Sample curfew() {
        return named("curfew");
    }

    static List<Sample> started() {
        return List.copyOf(STARTED.values());
    }

    Job job(String path) {
        return new Job(this, path, UUID.randomUUID().toString());
    }

    /** Work that the service has named itself. */
    Job jobNamed(String id) {
        return new Job(this, "", id);
    }

    /** A GET with a deadline that no test reaches. */
    Http.Request get(String path) {
        return service.http().get(path).timeoutMs(Stop.LONG_MS);
    }

    /** Holds back every statement that calls {@code held()}. */
    TestDatabase.Hold hold() {
        return hold(db);
    }

    TestDatabase.Hold hold(TestDatabase database) {
        return database.hold("SELECT pg_advisory_xact_lock(1)");
    }

    void awaitStalled(int statements) {
        awaitStalled(db, statements);
    }

    void awaitStalled(TestDatabase database, int statements) {
        eventually().until(() -> database.stalled() == statements);
    }

    /** Gives a cancel or a timeout that should not exist the time to strike. */
    void assertStaysStalled(Duration time) {
        assertStaysStalled(db, time);
    }

    void assertStaysStalled(TestDatabase database, Duration time) {
        Meanwhile.holds(time, "the statement is still running", () -> database.stalled() == 1);
    }

    /** Ends whatever a test has left running. */
    void settle() {
        downstream.rule(call -> call.answer(200, "{}"));
        network.repair();
        network.cut();
        eventually().until(() -> {
            db.terminate(db.backends("wait_event = 'PgSleep'"));
            return service.http()
                    .request("POST", "/runs/resume-all")
                    .send()
                    .body()
                    .equals("0");
        });
    }

    @Override
    public String toString() {
        return name;
    }

    /** So that a short budget is not spent on loading classes. */
    private void warmUp() {
        downstream.rule(call -> call.answer(200, "{}"));
        for (String path :
                List.of("/statement/write?db=single", "/orm?seconds=0", "/transfer?orm=true", "/price?key=warm")) {
            eventually().until(() -> job(path).send().status() < 300);
        }
    }

    private void connect(String datasource, TestDatabase database) {
        String prefix = "quarkus.datasource." + datasource;
        service.set(prefix + ".jdbc.url", "jdbc:" + database.url())
                .set(prefix + ".username", database.user())
                .set(prefix + ".password", database.password());
    }

    private String behindPgBouncer(String mode) {
        return "jdbc:" + PgBouncer.before(db, mode, 1).database().url();
    }

    private static TestDatabase withSchema(TestDatabase database) {
        Unchecked.run(() -> {
            try (InputStream schema = Sample.class.getResourceAsStream("/schema.sql")) {
                database.execute(new String(schema.readAllBytes(), StandardCharsets.UTF_8));
            }
        });
        return database;
    }
}
