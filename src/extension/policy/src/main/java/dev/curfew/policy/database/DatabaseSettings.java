package dev.curfew.policy.database;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The rest of the database's settings are Quarkus's own, under {@code quarkus.datasource}. */
@ConfigMapping(prefix = "curfew.db")
public interface DatabaseSettings {
    /** A file whose first line is the database's password. It is read for each new connection. */
    Optional<Path> passwordFile();

    /** The folders on the class path that hold the migrations. */
    @WithDefault("db/migration")
    List<String> migrations();

    /** A URL for migrations alone: another role, or a way around a pooler. */
    Optional<String> migrationUrl();
}
