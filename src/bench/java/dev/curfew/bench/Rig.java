package dev.curfew.bench;

import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import io.vertx.core.http.HttpVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PostgreSQL, Curfew and the peers, with their data. All of them end with this JVM. */
final class Rig {
    static final int CALLERS = 1_000;
    static final int POOL = 20;
    static final int ITEMS = 100_000;
    static final int LAST_CORE = Runtime.getRuntime().availableProcessors() - 1;
    static final Map<String, String> UNSHARED = Map.of("curfew.db.max-shared-reads", "1");

    final Options options;
    final Path binaries = Path.of(System.getenv("PG_BIN"));
    final Postgres postgres = Postgres.installed(
            binaries,
            "fsync=on",
            "shared_buffers=2GB",
            "max_wal_size=16GB",
            "checkpoint_timeout=1h",
            "max_connections=300",
            "log_connections=on",
            "log_min_error_statement=panic");
    final List<String> tokens;
    final Wrk wrk;
    final List<Server> servers = new ArrayList<>();
    private Service service;
    private Map<String, String> settings = Map.of();

    Rig(Options options, boolean shop, boolean peers) {
        this.options = options;
        // Only the shop reads tokens, and signing them all takes seconds.
        tokens = shop
                ? IntStream.range(0, CALLERS).parallel().mapToObj(Rig::token).toList()
                : Collections.nCopies(CALLERS, token(0));
        wrk = new Wrk(tokens);
        if (!shop) {
            return;
        }
        for (String name : peers ? List.of(Server.CURFEW, Server.GO, Server.QUARKUS) : List.of(Server.CURFEW)) {
            TestDatabase database = postgres.newDatabase();
            if (!name.equals(Server.CURFEW)) {
                psql(database, "-f", "src/bench/peers/schema.sql");
            }
            servers.add(start(name, database));
        }
        if (!options.beside.isEmpty()) {
            servers.add(start(Server.BESIDE, postgres.newDatabase()));
        }
    }

    private static String token(int caller) {
        return Tokens.TRUSTED.of("customer-" + caller, "admin", "service");
    }

    Server curfew() {
        return servers.get(0);
    }

    /** Starts a server in place of one that has ended, on the same database. */
    Server replace(Server old) {
        Server server = start(old.name(), old.database());
        servers.set(servers.indexOf(old), server);
        return server;
    }

    /** Starts Curfew anew, with these settings and no earlier ones. */
    void restartCurfew(Map<String, String> with) {
        settings = with;
        curfew().process().close();
        replace(curfew());
    }

    /** One more process of Curfew, which the caller must close. */
    Server another(String name, TestDatabase database, Map<String, String> with) {
        Service other = curfewOn(database, with).start();
        return new Server(name, other.port(), other.process(), database);
    }

    Callers callers(Server server) {
        return new Callers(server, tokens, HttpVersion.HTTP_1_1);
    }

    /** Replaces the server's data with what these files of src/bench/sql make. */
    void load(Server server, int rows, String... files) {
        for (String file : files) {
            psql(server.database(), "-vrows=" + rows, "-f", "src/bench/sql/" + file + ".sql");
        }
        postgres.superuser().execute("CHECKPOINT");
    }

    /** Makes some items slow to read, as sql/slow-items.sql describes, until the result is closed. */
    TestDatabase.Hold slowItems(List<Server> of) {
        of.forEach(server -> psql(server.database(), "-f", "src/bench/sql/slow-items.sql"));
        return () ->
                of.forEach(server -> psql(server.database(), "-c", "ALTER TABLE items DISABLE ROW LEVEL SECURITY"));
    }

    /** Keeps PostgreSQL to these cores, so that its busy backends cannot starve the service and the driver. */
    void keepDatabaseTo(String cores) {
        var postmaster = ProcessHandle.of(postgres.superuser()
                        .number("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)::int"))
                .orElseThrow();
        String pids = Stream.concat(Stream.of(postmaster), postmaster.children())
                .map(process -> "" + process.pid())
                .collect(Collectors.joining(" "));
        Shell.run("sh", "-c", "for pid in %s; do taskset -p -c %s $pid || true; done".formatted(pids, cores));
    }

    /** How many connections the server has opened so far, from PostgreSQL's log. */
    long backendsStarted(Server server) {
        return postgres.log()
                .lines()
                .filter(line -> line.contains("connection authorized"))
                .filter(line -> line.contains(server.database().name()))
                .filter(line -> !line.matches(".*application_name=(psql|pgbench).*"))
                .count();
    }

    long internalErrors() {
        String requests = "curfew_requests_seconds_count";
        if (service.metric(requests, "status=\"404\"") == 0) {
            throw new IllegalStateException(requests + " lacks the 404 of the first request, so it cannot show 500s");
        }
        return (long) service.metric(requests, "status=\"500\"");
    }

    void psql(TestDatabase database, Object... arguments) {
        Shell.run(binaries.resolve("psql"), "-X", "-vON_ERROR_STOP=1", List.of(arguments), Server.url(database));
    }

    Server start(String name, TestDatabase database) {
        Server server = switch (name) {
            case Server.CURFEW -> launchCurfew(database);
            case Server.BESIDE -> launchOtherBuild(database);
            default -> launchPeer(name, database);
        };
        server.process().await(() -> answers(server));
        return server;
    }

    /** Ready means that a signed request has reached the database and come back. */
    private boolean answers(Server server) {
        try {
            return Http.at(server.port())
                            .as(tokens.get(0))
                            .get("/items/none")
                            .send()
                            .status()
                    == 404;
        } catch (IllegalStateException notListening) {
            return false;
        }
    }

    Service curfewOn(TestDatabase database, Map<String, String> with) {
        var flags = new ArrayList<>(
                List.of("-XX:MaxRAM=512m", "-XX:InitialRAMPercentage=25", "-XX:+ExitOnOutOfMemoryError"));
        // The JVM picks this collector in so small a container, but MaxRAM alone does not make it.
        if (options.jvmFlags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use.*GC"))) {
            flags.add("-XX:+UseSerialGC");
        }
        flags.addAll(options.jvmFlags);
        Service curfew = Service.on(database)
                .unset("quarkus.datasource.reactive.max-size")
                .jvm(flags.toArray(String[]::new));
        with.forEach(curfew::set);
        return curfew;
    }

    private Server launchCurfew(TestDatabase database) {
        service = curfewOn(database, settings).launch();
        Report.progress("Curfew is process %d on port %d", service.process().pid(), service.port());
        return new Server(Server.CURFEW, service.port(), service.process(), database);
    }

    private Server launchOtherBuild(TestDatabase database) {
        Service other =
                curfewOn(database, Map.of()).app(Path.of(options.beside)).launch();
        return new Server(Server.BESIDE, other.port(), other.process(), database);
    }

    private static Server launchPeer(String name, TestDatabase database) {
        int port = Scratch.port();
        var command = new ProcessBuilder(
                name.equals(Server.GO)
                        ? List.of("target/bench/peers/go/peer")
                        : Shell.command(
                                Shell.jdk("java"),
                                "-jar",
                                "target/bench/peers/quarkus/target/quarkus-app/quarkus-run.jar"));
        command.environment()
                .putAll(Map.of("DATABASE_URL", Server.url(database), "PORT", "" + port, "POOL_SIZE", "" + POOL));
        return new Server(name, port, new Child(command), database);
    }
}
