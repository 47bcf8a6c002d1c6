package dev.curfew.policy.identity;

import static dev.curfew.policy.Rig.CALLER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.policy.Rig;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.SecurityIdentityAugmentor;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.jwt.auth.principal.JWTParser;
import io.smallrye.jwt.auth.principal.ParseException;
import io.smallrye.jwt.util.KeyUtils;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Set;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jose4j.jwt.JwtClaims;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an application can add to authentication, or ask of it, in the usual Quarkus ways. */
@QuarkusTest
@QuarkusTestResource(Rig.Lifecycle.class)
class AugmentorTest {
    @Inject
    Ban ban;

    @Inject
    JWTParser parser;

    /** Every test of the policy has this bean, so it bars nobody until told to. */
    @Singleton
    static class Ban implements SecurityIdentityAugmentor {
        volatile String caller;
        volatile RuntimeException failure = new AuthenticationFailedException();

        @Override
        public Uni<SecurityIdentity> augment(SecurityIdentity identity, AuthenticationRequestContext context) {
            return !identity.isAnonymous() && identity.getPrincipal().getName().equals(caller)
                    ? Uni.createFrom().failure(failure)
                    : Uni.createFrom().item(identity);
        }
    }

    @AfterEach
    void liftTheBan() {
        ban.caller = null;
        ban.failure = new AuthenticationFailedException();
    }

    @Test
    void anAugmentorSeesEveryRequestOfACachedToken() {
        Http.Request request = echo(Tokens.TRUSTED.of("mallory"));
        request.send().expect(200);

        ban.caller = "mallory";
        Answer refusal = request.send().expect(401, "unauthenticated");
        assertThat(refusal.headers().allValues("WWW-Authenticate")).containsExactly("Bearer error=\"invalid_token\"");
        echo(CALLER.token()).send().expect(200);

        ban.failure = new ForbiddenException();
        request.send().expect(403, "forbidden");

        ban.caller = null;
        request.send().expect(200);
    }

    @Test
    void anAugmentorSeesServiceTokens() {
        Http.Request request = CALLER.as(ProcessToken.VALUE).get("/nowhere");
        request.send().expect(404);

        ban.caller = BearerTokens.SERVICE_CALLER;
        request.send().expect(401, "unauthenticated");
    }

    @Test
    void theCallerIsTheSubjectAndTheTokenHasItsClaims() throws ParseException {
        JwtClaims claims = Tokens.claims("subject");
        claims.setClaim("upn", "someone@example.com");
        claims.setClaim("groups", "Wiki admin");
        String token = Tokens.TRUSTED.sign(claims);

        Answer answer = echo(token).send().expect(200);
        assertThat(answer.text("caller")).isEqualTo("subject");
        assertThat(answer.text("issuer")).isEqualTo(Tokens.ISSUER);
        JsonWebToken jwt = parser.parse(token);
        assertThat(jwt.getName()).isEqualTo("subject");
        assertThat(jwt.getRawToken()).isEqualTo(token);
        assertThat(jwt.<String>getClaim("upn")).isEqualTo("someone@example.com");
        assertThat(jwt.<Set<String>>getClaim("groups")).containsExactly("Wiki admin");
    }

    @Test
    void theCacheDoesNotAnswerForAKeyThatTheApplicationChose() throws Exception {
        var other = new Tokens();
        var key = KeyUtils.decodePublicKey(other.pem());
        echo(CALLER.token()).send().expect(200);

        assertThatThrownBy(() -> parser.verify(CALLER.token(), key)).isInstanceOf(ParseException.class);
        String foreign = other.of("stranger");
        assertThat(parser.verify(foreign, key).getSubject()).isEqualTo("stranger");
        echo(foreign).send().expect(401);
    }

    private static Http.Request echo(String token) {
        return CALLER.as(token).post("/probe/echo", Map.of());
    }
}
