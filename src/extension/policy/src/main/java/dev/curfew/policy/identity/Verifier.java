package dev.curfew.policy.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.smallrye.jwt.auth.principal.DefaultJWTTokenParser;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.auth.principal.ParseException;
import io.smallrye.jwt.auth.principal.PrincipalUtils;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtContext;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/** Verifies JWTs against one version of the keys, and remembers the good ones until they expire. */
final class Verifier {
    static final Problem UNKNOWN_KEY = refusal("The token is signed with an unknown key.");
    private static final Problem EXPIRED = refusal("The token has expired.");
    private static final Pattern ACCESS =
            Pattern.compile("(?i)|(application/)?(jwt|jws|jose|(.*\\W)?at\\+jwt)|bearer|at|access([-_ ]?token)?");
    private static final Pattern NOT_ACCESS = Pattern.compile("(?i)(id|refresh|offline|logout)([-_ ]?token)?");

    final String keySet;
    private final Set<String> audiences;
    private final JWTAuthContextInfo rules;
    private final DefaultJWTTokenParser parser = new DefaultJWTTokenParser();
    /** A tenth of the heap, in bytes. */
    private final Cache<Token, Caller> cache = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 10)
            .<Token, Caller>weigher((token, caller) ->
                    token.text().length() + 600 + 100 * caller.getGroups().size())
            .executor(Runnable::run)
            .build();

    /** The end of a signature tells tokens apart, and hashing all of one takes as long as the rest of a look-up. */
    private record Token(String text) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Token token && text.equals(token.text);
        }

        @Override
        public int hashCode() {
            return text.substring(Math.max(0, text.length() - 16)).hashCode();
        }
    }

    Verifier(JWTAuthContextInfo settings, String rolesPath, String keySet) {
        this.keySet = keySet;
        audiences = settings.getExpectedAudience();
        rules = new JWTAuthContextInfo(settings);
        rules.setPublicKeyLocation(null);
        rules.setPublicVerificationKey(null);
        rules.setPublicKeyContent(keySet);
        rules.setExpectedAudience(null); // SmallRye cannot take client_id in its place.
        // SmallRye ignores a path with many slashes, and with no default role keeps "groups" when the path is empty.
        rules.setGroupsPath(rolesPath);
        rules.setDefaultGroupsClaim(Objects.requireNonNullElse(rules.getDefaultGroupsClaim(), ""));
        if (rules.getTokenAge() != null && Objects.equals(rules.getMaxTimeToLiveSecs(), -1L)) {
            rules.setMaxTimeToLiveSecs(null); // Beside an age, SmallRye takes "no limit" for a limit of -1 s.
        }
    }

    static Problem refusal(String detail) {
        return new Problem(401, "unauthenticated", detail);
    }

    Caller verify(String token) {
        Caller caller = cache.getIfPresent(new Token(token));
        if (caller == null) { // Not a computing get, which would make one event loop wait for another.
            caller = parse(token);
            cache.put(new Token(token), caller);
        }
        // The allowed clock skew helps a token that is not valid yet, but never one that has expired.
        if (System.currentTimeMillis() / 1000 >= caller.expirySecond) {
            throw EXPIRED;
        }
        return caller;
    }

    private Caller parse(String token) {
        try {
            JwtContext jwt = parser.parse(token, rules);
            JwtClaims claims = jwt.getJwtClaims();
            if (claims.hasClaim("roleMappings")) { // SmallRye would add the roles that this claim names.
                claims = JwtClaims.parse(claims.getRawJson());
                claims.unsetClaim("roleMappings");
                PrincipalUtils.setClaims(claims, token, rules);
            }
            if (!isAccessToken(jwt.getJoseObjects().get(0).getObjectHeader("typ"), claims)) {
                throw refusal("The token is not an access token.");
            }
            List<String> meantFor = claims.hasAudience()
                    ? claims.getAudience()
                    : List.of(Objects.toString(claims.getClaimValue("client_id"), ""));
            if (Collections.disjoint(audiences, meantFor)) {
                throw refusal("The token is not meant for this audience.");
            }
            String subject = Objects.requireNonNullElse(claims.getSubject(), "");
            if (subject.isEmpty()
                    || !Text.fitsId(subject)
                    || !Text.isStorable(subject)
                    || subject.equals(BearerTokens.SERVICE_CALLER)) {
                throw refusal("The token needs a sub of 1 to 255 characters.");
            }
            Set<String> roles = claims.getStringListClaimValue("groups").stream()
                    .filter(role -> role != null && !role.isEmpty())
                    .collect(Collectors.toUnmodifiableSet());
            long expiry = claims.getExpirationTime().getValue();
            Long age = rules.getTokenAge();
            long tooOld = age == null ? expiry : claims.getIssuedAt().getValue() + age + 1;
            return new Caller(token, subject, roles, Math.min(expiry, tooOld));
        } catch (ParseException | InvalidJwtException | MalformedClaimException | RuntimeException e) {
            throw e instanceof Problem own ? own : explain(e.getCause());
        }
    }

    /** Members made for a token's type must name an access token. Looser ones must only not name another kind. */
    private static boolean isAccessToken(@Nullable Object headerType, JwtClaims claims) {
        return Stream.of(headerType, claims.getClaimValue("typ"), claims.getClaimValue("token_use"))
                        .allMatch(type ->
                                ACCESS.matcher(Objects.toString(type, "")).matches())
                && Stream.of("type", "token_type", "tokenType", "token_usage", "tokenName")
                        .map(claims::getClaimValueAsString)
                        .noneMatch(
                                type -> type != null && NOT_ACCESS.matcher(type).matches())
                // OpenID Connect puts these only in ID tokens and logout tokens.
                && !(claims.hasClaim("at_hash")
                        || claims.hasClaim("c_hash")
                        || claims.getClaimValue("events") instanceof Map);
    }

    /** In our own words and with no cause, because the library's messages quote the token. */
    private static Problem explain(@Nullable Throwable cause) {
        if (cause instanceof UnresolvableKeyException) {
            return UNKNOWN_KEY;
        } else if (cause instanceof InvalidJwtException invalid && invalid.hasExpired()) {
            return EXPIRED;
        } else if (cause instanceof InvalidJwtException invalid && invalid.hasErrorCode(ErrorCodes.ISSUER_INVALID)) {
            return refusal("The token is not from the trusted issuer.");
        }
        return refusal("The token is malformed, incomplete, too old, not valid yet, or has no valid signature.");
    }
}
