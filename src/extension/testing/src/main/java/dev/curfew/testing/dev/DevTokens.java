package dev.curfew.testing.dev;

import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;

/** A signing key that is never stored, so its tokens are worthless outside this run. */
final class DevTokens {
    static final String ISSUER = "curfew-dev";

    private final RsaJsonWebKey key;

    DevTokens() {
        try {
            key = RsaJwkGenerator.generateJwk(2048);
            key.setKeyId(ISSUER);
        } catch (JoseException e) {
            throw new IllegalStateException(e);
        }
    }

    String publicKey() {
        return new JsonWebKeySet(key).toJson();
    }

    String sign(String subject, String... roles) {
        var claims = new JwtClaims();
        claims.setIssuer(ISSUER);
        claims.setAudience("curfew");
        claims.setSubject(subject);
        claims.setStringListClaim("groups", roles);
        claims.setExpirationTimeMinutesInTheFuture(30 * 24 * 60);
        var token = new JsonWebSignature();
        token.setAlgorithmHeaderValue("RS256");
        token.setKeyIdHeaderValue(ISSUER);
        token.setKey(key.getPrivateKey());
        token.setPayload(claims.toJson());
        try {
            return token.getCompactSerialization();
        } catch (JoseException e) {
            throw new IllegalStateException(e);
        }
    }
}
