package dev.curfew.deadline;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import jakarta.validation.constraints.DecimalMin;
import java.time.Duration;
import java.util.Map;
import org.hibernate.validator.constraints.time.DurationMax;
import org.hibernate.validator.constraints.time.DurationMin;

/** From what the limits are computed. */
@ConfigMapping(prefix = "curfew")
public interface DeadlineSettings {
    @WithName("deadline.safety-margin")
    @WithDefault("50ms")
    @DurationMin
    Duration safetyMargin();

    @WithName("deadline.p99")
    @WithDefault("600ms")
    @DurationMin(millis = 1)
    @DurationMax(days = 1)
    Duration p99();

    @WithName("deadline.p99-multiplier")
    @WithDefault("3.0")
    @DecimalMin("1")
    double p99Multiplier();

    @WithName("deadline.network-rtt")
    @WithDefault("20ms")
    @DurationMin
    Duration networkRtt();

    Map<String, PerOperation> operations();

    /** What one operation sets for itself. */
    interface PerOperation {
        @DurationMin(millis = 1)
        @DurationMax(days = 1)
        Duration p99();
    }
}
