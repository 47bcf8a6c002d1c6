package dev.curfew.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.keys.RsaKeyUtil;

/** An identity provider with one throwaway signing key. */
public final class Tokens {
    public static final String ISSUER = "https://issuer.example";
    /** The provider that a launched service trusts unless told otherwise. */
    public static final Tokens TRUSTED = new Tokens();

    private final RsaJsonWebKey key = Unchecked.get(() -> RsaJwkGenerator.generateJwk(2048));

    public Tokens() {
        key.setKeyId(UUID.randomUUID().toString());
    }

    /** Valid claims, to be changed before they are signed. */
    public static JwtClaims claims(String caller, String... roles) {
        var claims = new JwtClaims();
        claims.setIssuer(ISSUER);
        claims.setAudience("curfew");
        claims.setSubject(caller);
        claims.setIssuedAtToNow();
        claims.setExpirationTimeMinutesInTheFuture(24 * 60);
        claims.setStringListClaim("groups", List.of(roles));
        return claims;
    }

    /** A key set with the public keys of these providers. */
    public static String jwks(Tokens... providers) {
        return new JsonWebKeySet(List.of(providers).stream()
                        .map(provider -> provider.key)
                        .toList())
                .toJson();
    }

    public String of(String caller, String... roles) {
        return sign(claims(caller, roles));
    }

    public String sign(JwtClaims claims) {
        var signature = new JsonWebSignature();
        signature.setPayload(claims.toJson());
        signature.setKey(key.getPrivateKey());
        signature.setKeyIdHeaderValue(key.getKeyId());
        signature.setAlgorithmHeaderValue("RS256");
        return Unchecked.get(signature::getCompactSerialization);
    }

    public Path publicKeyFile() {
        return Scratch.file("public.pem", RsaKeyUtil.pemEncode(key.getPublicKey()));
    }
}
