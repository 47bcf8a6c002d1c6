package dev.curfew.samples.endings;

import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.SecurityIdentityAugmentor;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.jwt.JsonWebToken;

/** Gives an identity its token's tenant, in the attribute that Quarkus OIDC uses. */
@Singleton
class Tenants implements SecurityIdentityAugmentor {
    @Override
    public Uni<SecurityIdentity> augment(SecurityIdentity identity, AuthenticationRequestContext context) {
        return Uni.createFrom()
                .item(
                        identity.getPrincipal() instanceof JsonWebToken token && token.containsClaim("tenant")
                                ? QuarkusSecurityIdentity.builder(identity)
                                        .addAttribute("tenant-id", token.getClaim("tenant"))
                                        .build()
                                : identity);
    }
}
