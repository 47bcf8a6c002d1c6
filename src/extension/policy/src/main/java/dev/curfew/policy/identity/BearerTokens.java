package dev.curfew.policy.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.internal.config.TokenFile;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.Startup;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.UnauthorizedException;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.request.AuthenticationRequest;
import io.quarkus.security.identity.request.BaseAuthenticationRequest;
import io.quarkus.security.identity.request.TokenAuthenticationRequest;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.smallrye.jwt.runtime.auth.JsonWebTokenCredential;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.quarkus.vertx.http.runtime.security.HttpSecurityRecorder.DefaultAuthFailureHandler;
import io.quarkus.vertx.http.runtime.security.HttpSecurityUtils;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Hands a bearer token to Quarkus's identity providers: SmallRye's for a JWT, and this one for a service token. */
@Startup
@Singleton
final class BearerTokens implements HttpAuthenticationMechanism, IdentityProvider<BearerTokens.ServiceLogin> {
    /** All service tokens are one caller, so that its keys outlive a rotation. No JWT may take this name. */
    static final String SERVICE_CALLER = "(service)";

    private static final String SCHEME = "Bearer ";
    private static final Uni<SecurityIdentity> SERVICE = Uni.createFrom()
            .item(QuarkusSecurityIdentity.builder()
                    .setPrincipal(new QuarkusPrincipal(SERVICE_CALLER))
                    .addRole("service")
                    .build());

    static final class ServiceLogin extends BaseAuthenticationRequest {}

    private final SigningKeys keys;
    private final Supplier<List<String>> serviceTokens;

    BearerTokens(Vertx vertx, AuthSettings settings, SigningKeys keys) {
        this.keys = keys;
        this.serviceTokens = settings.serviceTokensFile()
                .<Supplier<List<String>>>map(
                        path -> new TokenFile(vertx, "curfew.auth.service-tokens-file", path, 32)::tokens)
                .orElse(List::of);
    }

    @Override
    public Uni<SecurityIdentity> authenticate(RoutingContext context, IdentityProviderManager providers) {
        String header = context.request().getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null) {
            return Uni.createFrom().nullItem();
        }
        if (!header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return Uni.createFrom().failure(Verifier.refusal("The Authorization header must hold a Bearer token."));
        }
        String token = header.substring(SCHEME.length()).strip();
        AuthenticationRequest login = isServiceToken(token)
                ? new ServiceLogin()
                : new TokenAuthenticationRequest(new JsonWebTokenCredential(token));
        HttpSecurityUtils.setRoutingContextAttribute(login, context);
        return providers.authenticate(login).onItemOrFailure().transformToUni((identity, failure) -> {
            if (failure == null) {
                // Quarkus REST would put in the same, but only after routing the request an extra time.
                context.put(QuarkusHttpUser.AUTH_FAILURE_HANDLER, (BiConsumer<RoutingContext, Throwable>)
                        BearerTokens::fail);
                return Uni.createFrom().item(identity);
            }
            Uni<SecurityIdentity> again = Verifier.UNKNOWN_KEY.equals(failure)
                    ? keys.reloaded().chain(() -> providers.authenticate(login))
                    : Uni.createFrom().failure(failure);
            return again.onFailure().transform(last -> challenge(context, last));
        });
    }

    private static void fail(RoutingContext context, Throwable failure) {
        if (!context.failed()) {
            context.fail(DefaultAuthFailureHandler.extractRootCause(failure));
        }
    }

    private static Throwable challenge(RoutingContext context, Throwable failure) {
        boolean barred = failure instanceof AuthenticationFailedException || failure instanceof UnauthorizedException;
        Throwable told = barred ? Verifier.refusal("The token's caller is not accepted.") : failure;
        if (told instanceof Problem problem
                && problem.status() == 401
                && !context.response().headWritten()) {
            context.response().putHeader("WWW-Authenticate", "Bearer error=\"invalid_token\"");
        }
        return told;
    }

    /** A comparison takes as long as its first argument, so a long JWT adds nothing. */
    private boolean isServiceToken(String token) {
        byte[] given = token.getBytes(UTF_8);
        boolean found = MessageDigest.isEqual(ProcessToken.VALUE.getBytes(UTF_8), given);
        for (String secret : serviceTokens.get()) {
            found |= MessageDigest.isEqual(secret.getBytes(UTF_8), given);
        }
        return found;
    }

    @Override
    public Class<ServiceLogin> getRequestType() {
        return ServiceLogin.class;
    }

    @Override
    public Uni<SecurityIdentity> authenticate(ServiceLogin login, AuthenticationRequestContext context) {
        return SERVICE;
    }

    @Override
    public Uni<ChallengeData> getChallenge(RoutingContext context) {
        return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer"));
    }

    /** Ahead of Quarkus's own mechanism, which knows no service tokens and cannot wait for keys. */
    @Override
    public int getPriority() {
        return DEFAULT_PRIORITY + 1000;
    }
}
