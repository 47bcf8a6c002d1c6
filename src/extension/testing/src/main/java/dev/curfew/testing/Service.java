package dev.curfew.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One process of the packaged jar, run from a copy outside the checkout. Set it up, then {@link #start} it. */
public final class Service implements AutoCloseable {
    private static final Map<Path, Path> JARS = new HashMap<>();

    private Path app = Path.of(System.getProperty("app.folder", "target/quarkus-app"));
    private boolean hasProbes = true;

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final int port;
    private final int managementPort;
    private List<String> jvmFlags =
            List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");
    private Child process;

    private Service(int port, int managementPort) {
        this.port = port;
        this.managementPort = managementPort;
    }

    /** No setting and no environment at all. The ports only say where the process is expected to listen. */
    public static Service bare(int port, int managementPort) {
        return new Service(port, managementPort);
    }

    /** Free loopback ports, a pool of 4, and trust in {@link Tokens#TRUSTED}. */
    public static Service on(TestDatabase database) {
        var service = new Service(Scratch.port(), Scratch.port());
        return service.set("quarkus.http.host", "127.0.0.1")
                .set("quarkus.http.port", service.port)
                .set("quarkus.management.host", "127.0.0.1")
                .set("quarkus.management.port", service.managementPort)
                .set("quarkus.datasource.reactive.url", database.url())
                .set("quarkus.datasource.username", database.user())
                .set("quarkus.datasource.password", database.password())
                .set("quarkus.datasource.reactive.max-size", 4)
                .set("mp.jwt.verify.publickey.location", Tokens.TRUSTED.publicKeyFile())
                .set("mp.jwt.verify.issuer", Tokens.ISSUER);
    }

    /** For any Quarkus service: free loopback ports, and the database, if there is one, for both kinds of client. */
    public static Service plain(TestDatabase database) {
        Service service = on(database == null ? new TestDatabase("", 0, "", "", "") : database);
        service.settings
                .keySet()
                .removeIf(name -> name.startsWith("mp.") || (database == null && name.contains("datasource")));
        service.hasProbes = false;
        return database == null ? service : service.set("quarkus.datasource.jdbc.url", "jdbc:" + database.url());
    }

    /** Starts several processes side by side. */
    public static void startAll(Service... services) {
        Stream.of(services).forEach(Service::launch);
        Stream.of(services).forEach(Service::awaitReady);
    }

    public static Path jar() {
        return jar(bare(0, 0).app);
    }

    private static synchronized Path jar(Path app) {
        return JARS.computeIfAbsent(app, folder -> {
            Path copy = Scratch.folder("app").resolve("quarkus-app");
            Child.run(List.of("cp", "-R", folder.toString(), copy.toString()));
            return copy.resolve("quarkus-run.jar");
        });
    }

    /** Runs another packaged application than {@code target/quarkus-app}. */
    public Service app(Path folder) {
        app = folder;
        return this;
    }

    /** Sets a system property. */
    public Service set(String name, Object value) {
        settings.put(name, value.toString());
        return this;
    }

    public Service unset(String name) {
        settings.remove(name);
        return this;
    }

    /** The process inherits no variable: it has these and no others. */
    public Service env(Map<String, String> variables) {
        environment.putAll(variables);
        return this;
    }

    /** Replaces the default flags, which give a 128 MiB heap and a quick start. */
    public Service jvm(String... flags) {
        jvmFlags = List.of(flags);
        return this;
    }

    /** Starts the process, or starts it again on the same ports, without waiting for it. */
    public Service launch() {
        var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(jvmFlags);
        settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(List.of("-jar", jar(app).toString()));
        var builder =
                new ProcessBuilder(command).directory(Scratch.folder("cwd").toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        process = new Child(builder);
        return this;
    }

    public Service awaitReady() {
        process.await(this::isReady);
        return this;
    }

    public Service start() {
        return launch().awaitReady();
    }

    /** Starts a process that must exit with an error, and returns its log. */
    public String failedStart() {
        launch().process.await(() -> !process.isAlive() || isReady());
        if (process.isAlive() || process.awaitExit() == 0) {
            close();
            throw new IllegalStateException("The start did not fail:\n" + log());
        }
        return log();
    }

    public boolean isReady() {
        if (!hasProbes) {
            return log().contains("Installed features");
        }
        try {
            return management().get("/q/health/ready").send().status() == 200;
        } catch (IllegalStateException notListening) {
            return false;
        }
    }

    public int port() {
        return port;
    }

    public int managementPort() {
        return managementPort;
    }

    public Http http() {
        return Http.at(port);
    }

    public Http management() {
        return Http.at(managementPort);
    }

    /** For signals, the exit code and the pid. */
    public Child process() {
        return process;
    }

    public String log() {
        return process.log();
    }

    /** The whole JSON lines of the log. */
    public List<JsonNode> logRecords() {
        String log = log();
        return log.substring(0, log.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith("{"))
                .map(Answer::parse)
                .toList();
    }

    /** The sum of a metric's series that have all these labels, each written as {@code name="value"}. */
    public double metric(String name, String... labels) {
        return management()
                .get("/q/metrics")
                .send()
                .body()
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labels).allMatch(line::contains))
                .map(line -> line.replaceFirst(" # \\{.*", "")) // An exemplar.
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
    }
}
