package dev.curfew.samples.stops.reactive;

import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.SecurityIdentityAugmentor;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Asks the partner about one user who signs in. */
@Singleton
class SlowSignIn implements SecurityIdentityAugmentor {
    @RestClient
    Partner partner;

    @Override
    public Uni<SecurityIdentity> augment(SecurityIdentity identity, AuthenticationRequestContext context) {
        return identity.isAnonymous() || !identity.getPrincipal().getName().equals("newcomer")
                ? Uni.createFrom().item(identity)
                : partner.read("newcomer").replaceWith(identity);
    }
}
