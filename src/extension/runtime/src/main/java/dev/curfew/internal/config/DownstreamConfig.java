package dev.curfew.outbound;

import dev.curfew.settings.Bounds;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithDefaults;
import io.smallrye.config.WithParentName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The services that this one calls, by name. */
@ConfigMapping(prefix = "curfew.downstream")
public interface DownstreamSettings {
    @WithParentName
    @WithDefaults
    Map<String, Named> byName();

    /** One of them. */
    interface Named {
        Optional<String> url();

        Optional<Path> tokenFile();

        Optional<String> tlsConfigurationName();

        @WithDefault("1s")
        @WithConverter(Bounds.Time.class)
        Duration attemptTimeout();

        @WithDefault("500ms")
        @WithConverter(Bounds.Time.class)
        Duration connectTimeout();

        @WithDefault("500ms")
        @WithConverter(Bounds.Time.class)
        Duration writeTimeout();

        @WithDefault("500ms")
        @WithConverter(Bounds.Time.class)
        Duration readTimeout();

        @WithDefault("3")
        @WithConverter(Bounds.Count.class)
        int maxAttempts();

        @WithDefault("50ms")
        @WithConverter(Bounds.Time.class)
        Duration baseDelay();

        @WithDefault("1s")
        @WithConverter(Bounds.Time.class)
        Duration maxDelay();

        Optional<@WithConverter(Bounds.Time.class) Duration> hedgeAfter();

        @WithDefault("256")
        @WithConverter(Bounds.Count.class)
        int maxConnections();
    }
}
