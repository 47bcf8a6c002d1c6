package dev.curfew.policy.database;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** The rest of the database's settings are Quarkus's own, under {@code quarkus.datasource}. */
@ConfigMapping(prefix = "curfew.db")
public interface DatabaseSettings {
    Optional<Path> passwordFile();

    Optional<String> migrationUrl();
}
