package dev.curfew.policy.identity;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** The settings for JWTs are MicroProfile's own, under {@code mp.jwt.verify}. */
@ConfigMapping(prefix = "curfew.auth")
public interface AuthSettings {
    Optional<Path> serviceTokensFile();
}
