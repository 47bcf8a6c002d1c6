package dev.curfew.policy.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Child;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Tokens;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import java.nio.file.Path;
import java.util.List;
import org.jose4j.jwk.JsonWebKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySourceTest {
    private static List<String> typesIn(Path file) throws Exception {
        return new KeySource(new JWTAuthContextInfo())
                .read(file.toString()).stream().map(JsonWebKey::getKeyType).toList();
    }

    @ParameterizedTest
    @CsvSource({"RS256, RSA", "ES384, EC", "EdDSA, OKP"})
    void aPemFileMayHoldAKeyOfAnyType(String algorithm, String type) throws Exception {
        assertThat(typesIn(new Tokens(algorithm).publicKeyFile())).containsExactly(type);
    }

    @Test
    void aPemFileMayHoldACertificate() throws Exception {
        String keytool = "\"$0\"/bin/keytool -keystore \"$1\"/store -storepass throwaway ";
        String script = keytool + "-genkeypair -keyalg EC -dname CN=issuer && " + keytool
                + "-exportcert -rfc -file \"$1\"/cert";
        Path folder = Scratch.folder("certificate");
        Child.run(List.of("sh", "-c", script, System.getProperty("java.home"), folder.toString()));

        assertThat(typesIn(folder.resolve("cert"))).containsExactly("EC");
    }
}
