package dev.curfew.policy.input;

import io.quarkus.runtime.annotations.StaticInitSafe;
import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import java.util.List;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * Keeps Quarkus from refusing a malformed URL with an empty 400, so that {@link RequestCheck} can say what is wrong with
 * it. Quarkus reads the switch before any bean exists, so this poses as a source of settings, which is made earlier.
 */
@StaticInitSafe
public final class LenientTargets implements ConfigSourceFactory {
    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext settings) {
        System.setProperty("vertx.disableURIValidation", "true");
        return List.of();
    }
}
