package dev.curfew.policy.identity;

import io.smallrye.jwt.algorithm.SignatureAlgorithm;
import io.smallrye.jwt.auth.principal.AbstractKeyLocationResolver;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.util.KeyUtils;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.spec.InvalidKeySpecException;
import java.util.List;
import org.jose4j.http.Get;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.lang.JoseException;

/** One read of a file or a URL. SmallRye's own read fails on a key of unknown type, and tries one type for PEM. */
final class KeySource extends AbstractKeyLocationResolver {
    private final Get get = new Get();

    KeySource(JWTAuthContextInfo settings) throws JoseException {
        super(settings);
        get.setConnectTimeout(5000);
        get.setReadTimeout(10_000);
        get.setRetries(0);
    }

    static boolean isUrl(String location) {
        return location.matches("(?i)https?://.*");
    }

    @Override
    protected Get getHttpGet() {
        return get;
    }

    /** The public keys in a JWK set, a JWK, a PEM key or a certificate. */
    List<JsonWebKey> read(String location) throws IOException, JoseException, GeneralSecurityException {
        initializeHttpsJwks(location); // Only gives the client SmallRye's TLS and proxy settings.
        String text = isUrl(location) ? get.get(location).getBody() : readKeyContent(location);
        if (text.contains("-----BEGIN")) {
            return List.of(JsonWebKey.Factory.newJwk(pem(text)));
        }
        return new JsonWebKeySet(text.contains("\"keys\"") ? text : "{\"keys\":[" + text + "]}")
                .getJsonWebKeys().stream()
                        .filter(key -> key instanceof PublicJsonWebKey && !"enc".equals(key.getUse()))
                        .toList();
    }

    private static PublicKey pem(String text) throws GeneralSecurityException {
        for (var family : List.of(SignatureAlgorithm.RS256, SignatureAlgorithm.ES256, SignatureAlgorithm.EDDSA)) {
            try {
                return KeyUtils.decodePublicKey(text, family);
            } catch (InvalidKeySpecException | IllegalArgumentException otherType) {
                // Try the next.
            }
        }
        return KeyUtils.decodeCertificate(text);
    }
}
