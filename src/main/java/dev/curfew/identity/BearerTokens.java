package dev.curfew.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.secret.ProcessToken;
import dev.curfew.secret.TokenFile;
import io.quarkus.runtime.Startup;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Supplier;

/** Authenticates {@code Authorization: Bearer}, which holds either a service token or a JWT. */
@Startup
@Singleton
final class BearerTokens implements HttpAuthenticationMechanism {
    /** All service tokens are one caller, so that its keys outlive a rotation. No JWT may take this name. */
    static final String SERVICE_CALLER = "(service)";

    private static final String SCHEME = "Bearer ";
    private static final Uni<SecurityIdentity> SERVICE = Uni.createFrom()
            .item(QuarkusSecurityIdentity.builder()
                    .setPrincipal(new QuarkusPrincipal(SERVICE_CALLER))
                    .addRole("service")
                    .build());

    private final SigningKeys keys;
    private final Supplier<List<String>> serviceTokens;

    BearerTokens(Vertx vertx, AuthSettings settings, SigningKeys keys) {
        this.keys = keys;
        this.serviceTokens = settings.serviceTokensFile()
                .<Supplier<List<String>>>map(
                        path -> new TokenFile(vertx, "curfew.auth.service-tokens-file", path, 32)::tokens)
                .orElse(List::of);
    }

    @Override
    public Uni<SecurityIdentity> authenticate(RoutingContext context, IdentityProviderManager providers) {
        String header = context.request().getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null) {
            return Uni.createFrom().nullItem();
        }
        if (!header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return Uni.createFrom().failure(Verifier.refusal("The Authorization header must hold a Bearer token."));
        }
        String token = header.substring(SCHEME.length()).strip();
        SecurityIdentity known = keys.remembered(token);
        if (known != null) {
            return Uni.createFrom().item(known);
        }
        return isServiceToken(token) ? SERVICE : keys.verify(token);
    }

    private boolean isServiceToken(String token) {
        byte[] given = token.getBytes(UTF_8);
        boolean found = MessageDigest.isEqual(given, ProcessToken.VALUE.getBytes(UTF_8));
        for (String secret : serviceTokens.get()) {
            found |= MessageDigest.isEqual(given, secret.getBytes(UTF_8));
        }
        return found;
    }

    @Override
    public Uni<ChallengeData> getChallenge(RoutingContext context) {
        return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer"));
    }

    /** Ahead of Quarkus's own mechanism, which would verify the signature on every request. */
    @Override
    public int getPriority() {
        return DEFAULT_PRIORITY + 1000;
    }
}
