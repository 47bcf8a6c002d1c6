package dev.curfew.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.curfew.problem.Problem;
import dev.curfew.problem.Text;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.jwt.auth.principal.DefaultJWTCallerPrincipal;
import io.smallrye.jwt.auth.principal.DefaultJWTTokenParser;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.auth.principal.KeyLocationResolver;
import io.smallrye.jwt.auth.principal.ParseException;
import io.smallrye.jwt.util.KeyUtils;
import java.util.Set;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/** Verifies JWTs against one version of the keys, and remembers the good ones until they expire. */
final class Verifier {
    static final Problem UNKNOWN_KEY = refusal("The token is signed with an unknown key.");
    private static final Problem EXPIRED = refusal("The token has expired.");

    private record Verified(SecurityIdentity identity, long expirySecond) {}

    final String keyText;
    private final JWTAuthContextInfo rules;
    private final DefaultJWTTokenParser parser = new DefaultJWTTokenParser();
    /** A tenth of the heap. Beside its text, an entry takes about 800 bytes. */
    private final Cache<String, Verified> cache = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 10)
            .<String, Verified>weigher((token, verified) -> token.length() + 800)
            .executor(Runnable::run)
            .build();

    /** Fails unless the text is a PEM key, a certificate or a JWK set. */
    Verifier(JWTAuthContextInfo settings, String keyText) throws UnresolvableKeyException {
        this.keyText = keyText;
        rules = new JWTAuthContextInfo(settings);
        rules.setPublicKeyLocation(null);
        rules.setPublicVerificationKey(null);
        rules.setPublicKeyContent(keyText);
        new KeyLocationResolver(rules);
        if (!keyText.contains("-----BEGIN") && KeyUtils.loadJsonWebKeys(keyText) == null) {
            throw new UnresolvableKeyException("it holds neither a PEM key nor a JWK set");
        }
    }

    static Problem refusal(String detail) {
        return new Problem(401, "unauthenticated", detail);
    }

    @Nullable
    SecurityIdentity remembered(String token) {
        Verified known = cache.getIfPresent(token);
        return known == null || isPast(known.expirySecond()) ? null : known.identity();
    }

    SecurityIdentity verify(String token) {
        JsonWebToken jwt;
        Set<String> roles;
        try {
            jwt = new DefaultJWTCallerPrincipal(parser.parse(token, rules).getJwtClaims());
            roles = Set.copyOf(jwt.getGroups());
        } catch (ParseException | RuntimeException e) {
            throw explain(e.getCause());
        }
        // The allowed clock skew helps a token that is not valid yet, but never one that has expired.
        if (isPast(jwt.getExpirationTime())) {
            cache.invalidate(token);
            throw EXPIRED;
        }
        String subject = jwt.getSubject();
        if (subject == null
                || subject.isEmpty()
                || !Text.fitsId(subject)
                || !Text.isStorable(subject)
                || subject.equals(BearerTokens.SERVICE_CALLER)) {
            throw refusal("The token needs a sub of 1 to 255 characters.");
        }
        SecurityIdentity identity = QuarkusSecurityIdentity.builder()
                .setPrincipal(new Caller(subject, roles, token))
                .addRoles(roles)
                .build();
        cache.put(token, new Verified(identity, jwt.getExpirationTime()));
        return identity;
    }

    private static boolean isPast(long second) {
        return System.currentTimeMillis() / 1000 >= second;
    }

    /** In our own words, because the library's messages quote the token. */
    private static Problem explain(@Nullable Throwable cause) {
        if (cause instanceof UnresolvableKeyException) {
            return UNKNOWN_KEY;
        }
        if (cause instanceof InvalidJwtException invalid) {
            if (invalid.hasExpired()) {
                return EXPIRED;
            }
            if (invalid.hasErrorCode(ErrorCodes.AUDIENCE_INVALID)
                    || invalid.hasErrorCode(ErrorCodes.AUDIENCE_MISSING)) {
                return refusal("The token is not meant for this audience.");
            }
            if (invalid.hasErrorCode(ErrorCodes.ISSUER_INVALID) || invalid.hasErrorCode(ErrorCodes.ISSUER_MISSING)) {
                return refusal("The token is not from the trusted issuer.");
            }
        }
        return refusal("The token is malformed, incomplete, not valid yet, or has no valid signature.");
    }
}
