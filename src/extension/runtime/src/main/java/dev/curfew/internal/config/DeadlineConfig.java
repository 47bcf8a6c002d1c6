package dev.curfew.internal.config;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.quarkus.runtime.configuration.MemorySize;
import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** From what the limits are computed. */
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
@ConfigMapping(prefix = "curfew")
public interface DeadlineConfig {
    /** Whether work is stopped (enforce), only counted (observe) or left alone (off). Off overrules every operation's own mode. */
    @WithDefault("enforce")
    Mode mode();

    /** A properties file of modes, limits, p99s and classes. It wins over every other source, and a change applies within 5 s. */
    Optional<Path> liveSettings();

    /** The limit of an endpoint or job that sets none, in place of a p99. */
    @WithName("deadline.limit")
    Optional<@WithConverter(Converters.Time.class) Duration> limit();

    /** For this long after the start, every limit is at least 2 s. */
    @WithName("deadline.warm-up")
    Optional<@WithConverter(Converters.NotNegative.class) Duration> warmUp();

    /** Kept back from the caller's timeout, and again from each outbound call. */
    @WithName("deadline.safety-margin")
    @WithDefault("50ms")
    @WithConverter(Converters.NotNegative.class)
    Duration safetyMargin();

    /** The p99 of an endpoint or job that sets none, but not of a scheduled method. Without one it has no limit. */
    @WithName("deadline.p99")
    Optional<@WithConverter(Converters.Time.class) Duration> p99();

    /** A limit is its p99 times this, plus the network's round trip. */
    @WithName("deadline.p99-multiplier")
    @WithDefault("3.0")
    @WithConverter(Converters.Factor.class)
    double p99Multiplier();

    /** The network's round trip, which is added to each limit. */
    @WithName("deadline.network-rtt")
    @WithDefault("20ms")
    @WithConverter(Converters.NotNegative.class)
    Duration networkRtt();

    /** The budget of clean-up after a stop, such as a finally block. */
    @WithName("deadline.clean-up")
    @WithDefault("1s")
    @WithConverter(Converters.NotNegative.class)
    Duration cleanUp();

    /** The memory for answers that wait for slow readers. Beyond it the oldest is cut off. */
    @WithName("http.max-unread-answers")
    Optional<@WithConverter(MemorySizeConverter.class) MemorySize> maxUnreadAnswers();

    /** The class of an operation that sets none. When not everything can be served, a higher one goes first. */
    @WithDefault("normal")
    Criticality criticality();

    /** Whether all callers are your own services, whose X-Request-Criticality may then raise a request's class. It can always lower it. A 504 then also tells them its path. */
    @WithName("inbound.trusted")
    @WithDefault("false")
    boolean trustsCallers();

    /** What each endpoint or job sets for itself. */
    @ConfigDocMapKey("name")
    Map<String, PerOperation> operations();

    /** The settings of one operation. */
    interface PerOperation {
        /** The mode of one endpoint or job. */
        Optional<Mode> mode();

        /** The limit of one endpoint or job, in place of a p99. */
        Optional<@WithConverter(Converters.Time.class) Duration> limit();

        /** The p99 of one endpoint or job. */
        Optional<@WithConverter(Converters.Time.class) Duration> p99();

        /** The class of one endpoint or job. */
        Optional<Criticality> criticality();

        /** The highest timeout of one operation's statements, whatever the budget. */
        Optional<@WithConverter(Converters.Time.class) Duration> maxStatementTime();
    }
}
