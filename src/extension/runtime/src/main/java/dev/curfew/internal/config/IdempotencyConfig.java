package dev.curfew.internal.config;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.time.Duration;

/** Idempotency keys. */
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
@ConfigMapping(prefix = "curfew.idempotency")
public interface IdempotencyConfig {
    /** How long a key is kept after its completion. */
    @WithDefault("24h")
    @WithConverter(Converters.Age.class)
    Duration retention();

    /** How long after its last try or step an unfinished key goes to the step's {@code abandoned} method. */
    @WithDefault("60s")
    @WithConverter(Converters.Age.class)
    Duration giveUpAfter();

    /** The largest body that an {@code @Idempotent} method may answer with. A larger one rolls the request back. */
    @WithDefault("2M")
    MemorySize maxAnswerSize();
}
