package dev.curfew.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jose4j.jwk.EcJwkGenerator;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.OkpJwkGenerator;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.keys.EllipticCurves;
import org.jose4j.keys.RsaKeyUtil;

/** An identity provider with one throwaway signing key. */
public final class Tokens {
    public static final String ISSUER = "https://issuer.example";
    /** The provider that a launched service trusts unless told otherwise. */
    public static final Tokens TRUSTED = new Tokens();

    private final String algorithm;
    private final PublicJsonWebKey key;

    public Tokens() {
        this("RS256");
    }

    public Tokens(String algorithm) {
        this.algorithm = algorithm;
        key = Unchecked.get(() -> switch (algorithm) {
            case "ES256" -> EcJwkGenerator.generateJwk(EllipticCurves.P256);
            case "ES384" -> EcJwkGenerator.generateJwk(EllipticCurves.P384);
            case "ES512" -> EcJwkGenerator.generateJwk(EllipticCurves.P521);
            case "EdDSA" -> OkpJwkGenerator.generateJwk("Ed25519");
            default -> RsaJwkGenerator.generateJwk(2048);
        });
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
        return sign(claims, signature -> {});
    }

    /** The change may set another header, algorithm or key. */
    public String sign(JwtClaims claims, Consumer<JsonWebSignature> change) {
        var signature = new JsonWebSignature();
        signature.setPayload(claims.toJson());
        signature.setKey(key.getPrivateKey());
        signature.setKeyIdHeaderValue(key.getKeyId());
        signature.setAlgorithmHeaderValue(algorithm);
        change.accept(signature);
        return Unchecked.get(signature::getCompactSerialization);
    }

    public String pem() {
        return RsaKeyUtil.pemEncode(key.getPublicKey());
    }

    public Path publicKeyFile() {
        return Scratch.file("public.pem", pem());
    }
}
