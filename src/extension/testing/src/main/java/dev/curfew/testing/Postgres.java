package dev.curfew.testing;

import io.zonky.test.db.postgres.embedded.DefaultPostgresBinaryResolver;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import io.zonky.test.db.postgres.embedded.PgBinaryResolver;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A private PostgreSQL server on loopback that can be stopped and crashed. Its settings are stock, so fsync is on. */
public final class Postgres implements AutoCloseable {
    private static final String PASSWORD = "test-password";
    private static final Map<Path, PgBinaryResolver> RESOLVERS = new ConcurrentHashMap<>();
    private static TestDatabase shared;

    private final Path binaries;
    private final List<String> settings;
    private final Path data = Scratch.folder("postgres");
    private final int port = Scratch.port();
    private Child postmaster;

    private Postgres(Path binaries, List<String> settings) {
        this.binaries = binaries;
        this.settings = settings;
        String passwordFile = "--pwfile=" + Scratch.file("password", PASSWORD);
        Child.run(
                command("initdb", "-Upostgres", passwordFile, "-Ascram-sha-256", "-EUTF8", "--no-locale", "--no-sync"));
        start();
        superuser().execute("CREATE ROLE curfew LOGIN CREATEDB PASSWORD '" + PASSWORD + "'");
    }

    private Postgres(Postgres primary) {
        this.binaries = primary.binaries;
        this.settings =
                List.of("primary_conninfo=host=127.0.0.1 port=" + primary.port + " user=postgres password=" + PASSWORD);
        primary.stop();
        Child.run(List.of("cp", "-a", primary.data + "/.", data.toString()));
        Unchecked.run(() -> Files.writeString(data.resolve("standby.signal"), ""));
        primary.start();
        start();
    }

    /** Starts a streaming replica. This server restarts, to be copied. */
    public Postgres standby() {
        return new Postgres(this);
    }

    /** Changes a setting of the running server. */
    public void reconfigure(String name, String value) {
        superuser().execute("ALTER SYSTEM SET " + name + " = '" + value + "'");
        superuser().execute("SELECT pg_reload_conf()");
    }

    /**
     * Starts a server from the embedded binaries, or from the jar that the system property {@code postgres.jar} names. A
     * setting is {@code name=value}.
     */
    public static Postgres embedded(String... settings) {
        String jar = System.getProperty("postgres.jar");
        return jar == null
                ? unpacked(DefaultPostgresBinaryResolver.INSTANCE, settings)
                : packed(Path.of(jar), settings);
    }

    /** Starts another version, from its {@code embedded-postgres-binaries} jar. */
    public static Postgres packed(Path jar, String... settings) {
        return unpacked(RESOLVERS.computeIfAbsent(jar, first -> (system, machine) -> archiveIn(jar)), settings);
    }

    private static InputStream archiveIn(Path jar) throws IOException {
        try (var zip = new ZipFile(jar.toFile())) {
            ZipEntry archive = zip.stream()
                    .filter(entry -> entry.getName().endsWith(".txz"))
                    .findFirst()
                    .orElseThrow();
            return new ByteArrayInputStream(zip.getInputStream(archive).readAllBytes());
        }
    }

    private static Postgres unpacked(PgBinaryResolver binaries, String... settings) {
        // The library's own launcher forces fsync off and cannot crash a server, so it only unpacks.
        File home = Unchecked.get(() -> {
            var unpack =
                    EmbeddedPostgres.class.getDeclaredMethod("prepareBinaries", PgBinaryResolver.class, File.class);
            unpack.setAccessible(true);
            return (File) unpack.invoke(null, binaries, null);
        });
        return installed(home.toPath().resolve("bin"), settings);
    }

    /** Starts a server from the folder that holds {@code initdb} and {@code postgres}. */
    public static Postgres installed(Path binaries, String... settings) {
        return new Postgres(binaries, List.of(settings));
    }

    /** An empty database on the server that all tests share: the one in TEST_DATABASE_URL, or else an embedded one. */
    public static synchronized TestDatabase sharedDatabase() {
        String url = System.getenv().getOrDefault("TEST_DATABASE_URL", "");
        if (shared == null && url.isEmpty()) {
            shared = embedded("fsync=off", "max_connections=200").as("curfew");
        } else if (shared == null) {
            String[] login = URI.create(url).getUserInfo().split(":", 2);
            shared = TestDatabase.at(url, login[0], login.length > 1 ? login[1] : "");
        }
        TestDatabase database = shared.createSibling();
        if (!url.isEmpty()) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> shared.dropSibling(database)));
        }
        return database;
    }

    /** An empty database on this server, owned by an ordinary role. */
    public TestDatabase newDatabase() {
        return as("curfew").createSibling();
    }

    public TestDatabase superuser() {
        return as("postgres");
    }

    public int port() {
        return port;
    }

    public Path dataFolder() {
        return data;
    }

    /** Starts the server again after {@link #stop} or {@link #crash}, and waits until it takes connections. */
    public void start() {
        List<String> command = command("postgres", "-p" + port, "-h127.0.0.1", "--unix_socket_directories=");
        settings.forEach(setting -> command.add("--" + setting));
        postmaster = new Child(new ProcessBuilder(command));
        postmaster.await(() -> log().contains("ready to accept"));
    }

    /** A fast shutdown, as in a restart. */
    public void stop() {
        end("INT");
    }

    /** Every process exits at once with no checkpoint, so the next start has to recover from the WAL. */
    public void crash() {
        end("QUIT");
    }

    /** The server's log since its last start. */
    public String log() {
        return postmaster.log();
    }

    @Override
    public void close() {
        crash();
    }

    private void end(String signal) {
        if (postmaster.isAlive()) {
            postmaster.signal(signal);
            postmaster.awaitExit();
        }
    }

    private TestDatabase as(String user) {
        return new TestDatabase("127.0.0.1", port, "postgres", user, PASSWORD);
    }

    private List<String> command(String program, String... arguments) {
        List<String> command = Child.notAsRoot(binaries.resolve(program).toString(), "-D" + data);
        command.addAll(List.of(arguments));
        return command;
    }
}
