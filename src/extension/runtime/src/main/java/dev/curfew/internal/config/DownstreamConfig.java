package dev.curfew.internal.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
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
    interface Named extends PerCall {
        /** An HTTP or HTTPS URL, with an optional base path. Not for a REST client. */
        Optional<String> url();

        /** A file whose first line is sent as the bearer token. It is read again every second. Not for a REST client. */
        Optional<Path> tokenFile();

        /** The name of a configuration in Quarkus's TLS registry. Not for a REST client. */
        Optional<String> tlsConfigurationName();

        /** The most connections for each event loop, of which there is one a core. Not for a REST client. */
        @WithDefault("256")
        @WithConverter(Converters.Count.class)
        int maxConnections();

        /** What one method of a REST client sets for itself. */
        @ConfigDocMapKey("method")
        Map<String, PerCall> methods();
    }

    /** How calls are made. */
    interface PerCall {
        /** The time for one attempt as a whole. It caps the other three timeouts. For Downstream it is 1s unless set. */
        Optional<@WithConverter(Converters.Time.class) Duration> attemptTimeout();

        /** The time for getting a connection, new or pooled. For Downstream it is 500ms unless set. */
        Optional<@WithConverter(Converters.Time.class) Duration> connectTimeout();

        /** The time for writing the request. For Downstream it is 500ms unless set. */
        Optional<@WithConverter(Converters.Time.class) Duration> writeTimeout();

        /** The longest silence inside an answer that has begun. For Downstream it is 500ms unless set. */
        Optional<@WithConverter(Converters.Time.class) Duration> readTimeout();

        /** The most attempts of one call, behind a circuit breaker. For Downstream, and with hedge-after, it is 3 unless set. */
        Optional<@WithConverter(Converters.Count.class) Integer> maxAttempts();

        /** The first step of the backoff. */
        @ConfigDocDefault("50ms")
        Optional<@WithConverter(Converters.Time.class) Duration> baseDelay();

        /** The largest step of the backoff. */
        @ConfigDocDefault("1s")
        Optional<@WithConverter(Converters.Time.class) Duration> maxDelay();

        /** A call that is safe to retry gets a second attempt if the first has no answer after this time. */
        Optional<@WithConverter(Converters.Time.class) Duration> hedgeAfter();

        /** Under {@code @Idempotent}, a call that is not a read and has no key gets one that is the same in every try. */
        @ConfigDocDefault("false")
        Optional<Boolean> deriveKeys();

        /** Whether a call tells its timeout, request id, class and trace. Turn it off for a third party. */
        @ConfigDocDefault("true")
        Optional<Boolean> propagate();
    }
}
