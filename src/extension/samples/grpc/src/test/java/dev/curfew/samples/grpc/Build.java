package dev.curfew.samples.grpc;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;

/** The service with the extension, and its control without. Tests share each, and it ends with the test run. */
enum Build {
    CURFEW("target/quarkus-app"),
    STOCK("../grpc-stock/target/quarkus-app");

    static final TestDatabase DB = Postgres.sharedDatabase();

    private static final Map<Build, Service> RUNNING = new EnumMap<>(Build.class);

    private final String folder;

    Build(String folder) {
        this.folder = folder;
    }

    Service service() {
        return RUNNING.computeIfAbsent(
                this,
                build -> Service.plain(DB)
                        .app(Path.of(folder))
                        .set("curfew.deadline.p99", "25s")
                        .start());
    }
}
