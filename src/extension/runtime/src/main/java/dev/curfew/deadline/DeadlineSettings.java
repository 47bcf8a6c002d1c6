package dev.curfew.deadline;

import dev.curfew.settings.Bounds;
import io.quarkus.runtime.configuration.MemorySize;
import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** From what the limits are computed. */
@ConfigMapping(prefix = "curfew")
public interface DeadlineSettings {
    @WithName("deadline.safety-margin")
    @WithDefault("50ms")
    @WithConverter(Bounds.NotNegative.class)
    Duration safetyMargin();

    @WithName("deadline.p99")
    Optional<@WithConverter(Bounds.Time.class) Duration> p99();

    @WithName("deadline.p99-multiplier")
    @WithDefault("3.0")
    @WithConverter(Bounds.Factor.class)
    double p99Multiplier();

    @WithName("deadline.network-rtt")
    @WithDefault("20ms")
    @WithConverter(Bounds.NotNegative.class)
    Duration networkRtt();

    @WithName("deadline.clean-up")
    @WithDefault("1s")
    @WithConverter(Bounds.NotNegative.class)
    Duration cleanUp();

    @WithName("db.max-statement-time")
    Optional<@WithConverter(Bounds.Time.class) Duration> maxStatementTime();

    @WithName("db.max-shared-reads")
    @WithDefault("128")
    @WithConverter(Bounds.Count.class)
    int maxSharedReads();

    @WithName("http.max-unread-answers")
    Optional<@WithConverter(MemorySizeConverter.class) MemorySize> maxUnreadAnswers();

    Map<String, PerOperation> operations();

    /** What one operation sets for itself. */
    interface PerOperation {
        Optional<@WithConverter(Bounds.Time.class) Duration> p99();

        Optional<@WithConverter(Bounds.Time.class) Duration> maxStatementTime();
    }
}
