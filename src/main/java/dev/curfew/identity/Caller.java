package dev.curfew.identity;

import io.smallrye.jwt.auth.principal.DefaultJWTParser;
import io.smallrye.jwt.auth.principal.ParseException;
import java.util.Set;
import org.eclipse.microprofile.jwt.JsonWebToken;

/** A verified JWT, named by its {@code sub}. Many are cached, so other claims are parsed only when they are read. */
record Caller(String subject, Set<String> roles, String token) implements JsonWebToken {
    @Override
    public String getName() {
        return subject;
    }

    @Override
    public Set<String> getGroups() {
        return roles;
    }

    @Override
    public Set<String> getClaimNames() {
        return claims().getClaimNames();
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The interface's signature.
    public <T> T getClaim(String name) {
        return claims().getClaim(name);
    }

    private JsonWebToken claims() {
        try {
            return new DefaultJWTParser().parseOnly(token);
        } catch (ParseException e) {
            throw new IllegalStateException("A verified token no longer parses.");
        }
    }

    @Override
    public String toString() {
        return subject;
    }
}
