package dev.curfew.samples.stops.reactive;

import java.nio.file.Path;

/** The service with the extension, and its control without. */
enum Build {
    CURFEW("target/quarkus-app"),
    STOCK("../stops-reactive-stock/target/quarkus-app");

    private final String folder;

    Build(String folder) {
        this.folder = folder;
    }

    Path folder() {
        return Path.of(folder);
    }
}
