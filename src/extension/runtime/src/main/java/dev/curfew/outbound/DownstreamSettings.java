package dev.curfew.outbound;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithDefaults;
import io.smallrye.config.WithParentName;
import jakarta.validation.constraints.Min;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.hibernate.validator.constraints.time.DurationMin;

/** The services that this one calls, by name. */
@ConfigMapping(prefix = "curfew.downstream")
public interface DownstreamSettings {
    @WithParentName
    @WithDefaults
    Map<String, Peer> byName();

    /** One of them. */
    interface Peer {
        Optional<URI> url();

        Optional<Path> tokenFile();

        @WithDefault("1s")
        @DurationMin(millis = 1)
        Duration attemptTimeout();

        @WithDefault("500ms")
        @DurationMin(millis = 1)
        Duration connectTimeout();

        @WithDefault("500ms")
        @DurationMin(millis = 1)
        Duration writeTimeout();

        @WithDefault("500ms")
        @DurationMin(millis = 1)
        Duration readTimeout();

        @WithDefault("3")
        @Min(1)
        int maxAttempts();

        @WithDefault("50ms")
        @DurationMin(millis = 1)
        Duration baseDelay();

        @WithDefault("1s")
        @DurationMin(millis = 1)
        Duration maxDelay();

        @WithDefault("256")
        @Min(1)
        int maxConnections();
    }
}
