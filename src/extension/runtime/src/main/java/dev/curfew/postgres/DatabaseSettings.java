package dev.curfew.postgres;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMax;
import org.hibernate.validator.constraints.time.DurationMin;

/** The rest of the database's settings are Quarkus's own, under {@code quarkus.datasource}. */
@ConfigMapping(prefix = "curfew.db")
public interface DatabaseSettings {
    @WithDefault("3s")
    @DurationMin(millis = 1)
    @DurationMax(days = 1)
    Duration maxStatementTime();
}
