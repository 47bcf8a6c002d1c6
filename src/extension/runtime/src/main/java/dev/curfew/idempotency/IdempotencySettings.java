package dev.curfew.idempotency;

import dev.curfew.settings.Bounds;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.time.Duration;

/** How long keys are kept. */
@ConfigMapping(prefix = "curfew.idempotency")
public interface IdempotencySettings {
    @WithDefault("24h")
    @WithConverter(Bounds.Age.class)
    Duration retention();
}
