package dev.curfew.internal.config;

import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithDefaults;
import io.smallrye.config.WithParentName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The services that this one calls. */
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
@ConfigMapping(prefix = "curfew.downstream")
public interface DownstreamConfig {
    /** Each by its name, or by the config key of its REST client. */
    @WithParentName
    @WithDefaults
    @ConfigDocMapKey("name")
    Map<String, Named> byName();

    /** The settings of one downstream. */
    interface Named {
        /** An HTTP or HTTPS URL, with an optional base path. */
        Optional<String> url();

        /** A file whose first line is sent as the bearer token. It is read again every second. */
        Optional<Path> tokenFile();

        /** The name of a configuration in Quarkus's TLS registry. */
        Optional<String> tlsConfigurationName();

        /** The time for one attempt as a whole. It caps the other three timeouts. */
        @WithDefault("1s")
        @WithConverter(Converters.Time.class)
        Duration attemptTimeout();

        /** The time for getting a connection, new or pooled. */
        @WithDefault("500ms")
        @WithConverter(Converters.Time.class)
        Duration connectTimeout();

        /** The time for writing the request. */
        @WithDefault("500ms")
        @WithConverter(Converters.Time.class)
        Duration writeTimeout();

        /** The longest silence inside an answer that has begun. */
        @WithDefault("500ms")
        @WithConverter(Converters.Time.class)
        Duration readTimeout();

        /** The most attempts of one call. With 1, there are no retries. */
        @WithDefault("3")
        @WithConverter(Converters.Count.class)
        int maxAttempts();

        /** The first step of the backoff. */
        @WithDefault("50ms")
        @WithConverter(Converters.Time.class)
        Duration baseDelay();

        /** The largest step of the backoff. */
        @WithDefault("1s")
        @WithConverter(Converters.Time.class)
        Duration maxDelay();

        /** A call that is safe to retry gets a second attempt if the first has no answer after this time. */
        Optional<@WithConverter(Converters.Time.class) Duration> hedgeAfter();

        /** Under {@code @Idempotent}, a call that is not a read and has no key gets one that is the same in every try. */
        @WithDefault("false")
        boolean deriveKeys();

        /** The most connections for each event loop, of which there is one a core. */
        @WithDefault("256")
        @WithConverter(Converters.Count.class)
        int maxConnections();
    }
}
