package dev.curfew.policy.identity;

import io.smallrye.jwt.auth.principal.DefaultJWTParser;
import io.smallrye.jwt.auth.principal.JWTCallerPrincipal;
import io.smallrye.jwt.auth.principal.ParseException;
import java.util.Set;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** A verified JWT, named by its {@code sub}. Many are cached, so other claims are parsed only when they are read. */
final class Caller extends JWTCallerPrincipal {
    final long expirySecond;
    private final String subject;
    private final Set<String> roles;

    Caller(String token, String subject, Set<String> roles, long expirySecond) {
        super(token, "JWT");
        this.subject = subject;
        this.roles = roles;
        this.expirySecond = expirySecond;
    }

    @Override
    public String getName() {
        return subject;
    }

    @Override
    protected Set<String> doGetClaimNames() {
        return claims().getClaimNames();
    }

    @Override
    protected @Nullable Object getClaimValue(String name) {
        return name.equals("groups") ? roles : name.equals("sub") ? subject : claims().getClaim(name);
    }

    private JsonWebToken claims() {
        try {
            return new DefaultJWTParser().parseOnly(getRawToken());
        } catch (ParseException e) {
            throw new IllegalStateException("A verified token no longer parses.");
        }
    }

    @Override
    public String toString() {
        return subject;
    }
}
