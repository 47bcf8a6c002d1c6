package dev.curfew.idempotency;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMin;

/** How long keys are kept. */
@ConfigMapping(prefix = "curfew.idempotency")
public interface IdempotencySettings {
    @WithDefault("24h")
    @DurationMin(millis = 1)
    Duration retention();
}
