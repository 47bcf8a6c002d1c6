package dev.curfew.internal.config;

import io.quarkus.runtime.annotations.ConfigDocIgnore;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithParentName;
import java.util.Map;
import java.util.Optional;

/**
 * Claims every other name under {@code curfew}. Quarkus would warn that it ignores them, though the policy or the
 * application may have declared them. {@link UnknownNames} refuses those that nobody has.
 */
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
@ConfigMapping(prefix = "curfew")
public interface OtherNamesConfig {
    /** Nothing reads it. */
    @WithParentName
    @ConfigDocIgnore
    Map<String, Optional<String>> all();

    /** Quarkus does not try the wildcard above for a name that begins like one of ours. */
    @ConfigDocIgnore
    Map<String, Optional<String>> db();
}
