package dev.curfew.identity;

import dev.curfew.problem.Problem;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.util.ResourceUtils;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jose4j.http.Get;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/**
 * The issuer's public keys, from a file or a URL. They are loaded again, on a worker thread, every 30 seconds and when
 * a token names an unknown one. If that fails, the keys in hand stay in use.
 */
@Singleton
final class SigningKeys {
    private static final Logger LOG = Logger.getLogger(SigningKeys.class);
    private static final String LOCATION = "mp.jwt.verify.publickey.location";
    private static final Problem UNAVAILABLE =
            Problem.unavailable("keys-unavailable", "The keys for checking tokens cannot be fetched.");
    /** Tokens with made-up key ids cause no more than four fetches a second. */
    private static final long PAUSE_MS = 250;

    private final Vertx vertx;
    /** Runs one load at a time, so that a slow one cannot overwrite a newer. */
    private final ContextInternal loader;

    private final JWTAuthContextInfo rules;
    private final String location;
    private volatile @Nullable Verifier verifier;
    private @Nullable CompletableFuture<Verifier> loading;
    private long loadedNanos = System.nanoTime();
    private volatile boolean failing;

    SigningKeys(Vertx vertx, Config config, Provider<JWTAuthContextInfo> rules) {
        this.vertx = vertx;
        this.loader = ((VertxInternal) vertx).createEventLoopContext();
        this.location = required(config, LOCATION);
        required(config, "mp.jwt.verify.issuer");
        required(config, "mp.jwt.verify.audiences");
        this.rules = rules.get();
        try {
            load();
        } catch (Problem unavailable) {
            // An identity provider that is down must not keep replicas from starting.
            if (!isUrl()) {
                throw new ConfigurationException(LOCATION + ": no public key can be read from " + location + ".");
            }
        }
        vertx.setPeriodic(30_000, timer -> reload());
    }

    private static String required(Config config, String name) {
        return config.getOptionalValue(name, String.class)
                .filter(value -> !value.equals("NONE")) // SmallRye's word for unset
                .orElseThrow(() -> new ConfigurationException(name + " is not set."));
    }

    @Nullable
    SecurityIdentity remembered(String token) {
        Verifier current = verifier;
        return current == null ? null : current.remembered(token);
    }

    Uni<SecurityIdentity> verify(String token) {
        Verifier current = verifier;
        Context request = vertx.getOrCreateContext();
        return Uni.createFrom()
                .item(() -> {
                    if (current == null) {
                        throw Verifier.UNKNOWN_KEY;
                    }
                    return current.verify(token);
                })
                .onFailure(Verifier.UNKNOWN_KEY::equals)
                .recoverWithUni(() -> Uni.createFrom()
                        .completionStage(reload().copy())
                        .emitOn(next -> request.runOnContext(now -> next.run()))
                        .map(fresh -> fresh.verify(token)));
    }

    /** Everyone who asks before a load has begun shares it, so that it is never older than their question. */
    private synchronized CompletableFuture<Verifier> reload() {
        if (loading == null) {
            var next = new CompletableFuture<Verifier>();
            loading = next;
            long waitMs = Math.max(1, PAUSE_MS - (System.nanoTime() - loadedNanos) / 1_000_000);
            loader.setTimer(
                    waitMs,
                    timer -> loader.executeBlocking(() -> {
                                begin();
                                return load();
                            })
                            .onComplete(next::complete, next::completeExceptionally));
        }
        return loading;
    }

    private synchronized void begin() {
        loading = null;
        loadedNanos = System.nanoTime();
    }

    private Verifier load() {
        try {
            String text = isUrl() ? fetch() : ResourceUtils.readResource(location);
            if (text == null) {
                throw new IOException("there is no such file");
            }
            Verifier current = verifier;
            if (current == null || !current.keyText.equals(text)) {
                current = new Verifier(rules, text); // Forgets the tokens of keys that have been withdrawn.
                verifier = current;
            }
            failing = false;
            return current;
        } catch (IOException | UnresolvableKeyException | RuntimeException e) {
            if (!failing) {
                LOG.warnf(
                        "Cannot load the keys at %s: %s", LOCATION, e.getClass().getSimpleName());
            }
            failing = true;
            throw UNAVAILABLE;
        }
    }

    private boolean isUrl() {
        return location.matches("(?i)https?://.*");
    }

    private String fetch() throws IOException {
        var get = new Get();
        get.setConnectTimeout(600);
        get.setReadTimeout(1000);
        get.setRetries(0);
        return get.get(location).getBody();
    }
}
