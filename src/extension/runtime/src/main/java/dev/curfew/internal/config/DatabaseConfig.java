package dev.curfew.internal.config;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Optional;

/** How PostgreSQL is used. The datasources' own settings are Quarkus's. */
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
@ConfigMapping(prefix = "curfew")
public interface DatabaseConfig {
    /** The highest timeout of a statement, whatever the budget. */
    @WithName("db.max-statement-time")
    Optional<@WithConverter(Converters.Time.class) Duration> maxStatementTime();

    /** The most reads of a look-up that share one statement. With 1, none do. */
    @WithDefault("128")
    @WithConverter(Converters.Count.class)
    @WithName("db.max-shared-reads")
    int maxSharedReads();

    /** Whether the default reactive pool opens all its connections at once and keeps them. While it can open none, requests then fail without waiting. */
    @WithDefault("false")
    @WithName("db.keep-open")
    boolean keepOpen();

    /** Whether the default reactive pool refuses a server that is read-only. It always leaves one that has become so. */
    @WithDefault("false")
    @WithName("db.primary-only")
    boolean primaryOnly();

    /** Whether the default reactive pool, if it caches prepared statements, does so behind a pooler too. */
    @WithDefault("true")
    @WithName("db.cache-behind-pooler")
    boolean cacheBehindPooler();
}
