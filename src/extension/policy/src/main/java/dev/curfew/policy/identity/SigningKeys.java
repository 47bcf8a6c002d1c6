package dev.curfew.policy.identity;

import dev.curfew.problem.Problem;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.jwt.auth.principal.DefaultJWTCallerPrincipalFactory;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.auth.principal.JWTCallerPrincipal;
import io.smallrye.jwt.auth.principal.JWTCallerPrincipalFactory;
import io.smallrye.jwt.auth.principal.ParseException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.Alternative;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/**
 * Gives SmallRye JWT the {@link Verifier} of the issuer's current keys. They are loaded again, on a worker thread,
 * every 30 seconds and when a token names an unknown one. If that fails, the keys in hand stay in use.
 */
@Singleton
@Alternative
@Priority(1)
final class SigningKeys extends JWTCallerPrincipalFactory {
    private static final Logger LOG = Logger.getLogger(SigningKeys.class);
    private static final String LOCATION = "mp.jwt.verify.publickey.location";
    private static final Problem UNAVAILABLE =
            Problem.unavailable("keys-unavailable", "The keys for checking tokens cannot be fetched.");
    /** Tokens with made-up key ids cause no more than four fetches a second. */
    private static final long PAUSE_MS = 250;
    /** A request gives up just inside the default limit. The load goes on, for its retry. */
    private static final long WAIT_MS = 1650;

    private final Vertx vertx;
    /** Runs one load at a time, so that a slow one cannot overwrite a newer. */
    private final ContextInternal loader;

    private final JWTAuthContextInfo settings;
    private final String location;
    private final String rolesPath;
    private volatile @Nullable Verifier verifier;
    private @Nullable CompletableFuture<Boolean> loading;
    private long loadedNanos = System.nanoTime();
    private volatile String fault = "";

    SigningKeys(Vertx vertx, Config config, JWTAuthContextInfo settings) {
        this.vertx = vertx;
        this.loader = ((VertxInternal) vertx).createEventLoopContext();
        this.settings = settings;
        this.location = required(config, LOCATION);
        this.rolesPath = config.getOptionalValue("smallrye.jwt.path.groups", String.class)
                .orElse("groups");
        required(config, "mp.jwt.verify.issuer");
        required(config, "mp.jwt.verify.audiences");
        // A bad file is a bad setting, but a provider that is down must not keep replicas from starting.
        if (!KeySource.isUrl(location) && !load()) {
            throw new ConfigurationException(LOCATION + ": no public key can be read from " + location + ".");
        }
        vertx.setPeriodic(30_000, timer -> reload());
        vertx.setPeriodic(0, 1000, timer -> {
            if (verifier == null) {
                reload();
            }
        });
    }

    /** Apart from the class around it, since an alternative would displace every other health check. */
    @Readiness
    @Singleton
    record Loaded(SigningKeys keys) implements HealthCheck {
        @Override
        public HealthCheckResponse call() {
            return HealthCheckResponse.named("signing-keys")
                    .status(keys.verifier != null)
                    .build();
        }
    }

    private static String required(Config config, String name) {
        return config.getOptionalValue(name, String.class)
                .filter(value -> !value.equals("NONE")) // SmallRye's word for unset
                .orElseThrow(() -> new ConfigurationException(name + " is not set."));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Other settings come from code that checks tokens against its own key.
    public JWTCallerPrincipal parse(String token, JWTAuthContextInfo given) throws ParseException {
        Verifier current = verifier;
        if (given != settings) {
            return new DefaultJWTCallerPrincipalFactory().parse(token, given);
        } else if (current == null) {
            throw Verifier.UNKNOWN_KEY;
        }
        return current.verify(token);
    }

    /** Goes on in the request's own context. */
    Uni<Boolean> reloaded() {
        Context request = vertx.getOrCreateContext();
        return Uni.createFrom()
                .completionStage(reload().copy().completeOnTimeout(false, WAIT_MS, TimeUnit.MILLISECONDS))
                .emitOn(next -> request.runOnContext(now -> next.run()))
                .invoke(loaded -> {
                    if (!loaded) {
                        throw UNAVAILABLE;
                    }
                });
    }

    /** Everyone who asks before a load has begun shares it, so that it is never older than their question. */
    private synchronized CompletableFuture<Boolean> reload() {
        if (loading == null) {
            var next = new CompletableFuture<Boolean>();
            loading = next;
            long waitMs = Math.max(1, PAUSE_MS - (System.nanoTime() - loadedNanos) / 1_000_000);
            loader.setTimer(waitMs, timer -> loader.executeBlocking(() -> next.complete(load())));
        }
        return loading;
    }

    private boolean load() {
        synchronized (this) {
            loading = null;
            loadedNanos = System.nanoTime();
        }
        try {
            List<JsonWebKey> keys = new KeySource(settings).read(location);
            String keySet = new JsonWebKeySet(keys).toJson();
            Verifier current = verifier;
            if (current == null && keys.isEmpty()) { // Later on, an empty set withdraws every key.
                throw new IOException("It holds no public key of a known type.");
            } else if (current == null || !current.keySet.equals(keySet)) {
                verifier = new Verifier(settings, rolesPath, keySet); // Forgets the tokens of withdrawn keys.
            }
            fault = "";
            return true;
        } catch (IOException | JoseException | GeneralSecurityException | RuntimeException e) {
            String why = e.toString().replace(location, "there"); // A URL may hold a secret.
            if (!why.equals(fault)) {
                LOG.warnf("Cannot load the keys at %s: %s", LOCATION, why);
            }
            fault = why;
            return false;
        }
    }
}
