package dev.curfew.policy.identity;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** The settings for JWTs are MicroProfile's own, under {@code mp.jwt.verify}. */
@ConfigMapping(prefix = "curfew.auth")
public interface AuthSettings {
    /** Each line is a secret of 32 characters or more that counts as a bearer token with the service role. */
    Optional<Path> serviceTokensFile();
}
