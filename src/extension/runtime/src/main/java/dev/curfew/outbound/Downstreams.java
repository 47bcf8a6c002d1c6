package dev.curfew.outbound;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Operations;
import dev.curfew.secret.ProcessToken;
import dev.curfew.secret.TokenFile;
import dev.curfew.telemetry.Meters;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.tls.CertificateUpdatedEvent;
import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.quarkus.vertx.http.HttpServer;
import io.vertx.core.Vertx;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Hands out the services that are named under {@code curfew.downstream}. Their settings are checked at start. */
@Singleton
public final class Downstreams {
    private final Map<String, Peer> peers = new ConcurrentHashMap<>();
    private final Map<String, Downstream> byName = new ConcurrentHashMap<>();
    private final Vertx vertx;
    private final DownstreamSettings settings;
    final long marginMs;
    private final HttpServer server;
    private final TlsConfigurationRegistry certificates;
    private final Meters meters;
    private final FailureLog log;

    Downstreams(
            Vertx vertx,
            DownstreamSettings settings,
            DeadlineSettings deadlines,
            HttpServer server,
            TlsConfigurationRegistry certificates,
            Meters meters,
            FailureLog log) {
        this.vertx = vertx;
        this.settings = settings;
        this.marginMs = deadlines.safetyMargin().toMillis();
        this.server = server;
        this.certificates = certificates;
        this.meters = meters;
        this.log = log;
    }

    /** Runs after the application's own observers, which may have claimed a name for this process. */
    void refuseMisspeltNames(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        settings.byName().keySet().stream()
                .filter(name -> !peers.containsKey(Operations.spell(name)))
                .forEach(this::named);
    }

    void reload(@Observes CertificateUpdatedEvent update) {
        byName.values().forEach(downstream -> downstream.route.reload(update.tlsConfiguration()));
    }

    /** Fails unless {@code curfew.downstream.<name>.url} is set. */
    public Downstream named(String name) {
        return byName.computeIfAbsent(Operations.spell(name), unknown -> remote(name));
    }

    /** Like {@link #named}, but with no URL set it calls this very process, with a token that is made at start. */
    public Downstream namedOrSelf(String name) {
        List<String> token = List.of(ProcessToken.VALUE);
        return settingsOf(name).url().isPresent()
                ? named(name)
                : byName.computeIfAbsent(Operations.spell(name), unset -> create(name, this::ownAddress, () -> token));
    }

    /** Null unless the name stands under {@code curfew.downstream}. One that is a REST client's needs no URL. */
    @Nullable
    Peer peerIfNamed(String name) {
        return spellings(name).findAny().isPresent() ? peer(name) : null;
    }

    private Route.Address ownAddress() {
        Config config = ConfigProvider.getConfig();
        String host =
                config.getValue("quarkus.http.host", String.class).replaceFirst("^(0\\.0\\.0\\.0|::)$", "127.0.0.1");
        // After a live reload the server does not know its port.
        int port = server.getPort() > 0 ? server.getPort() : config.getValue("quarkus.http.port", Integer.class);
        return new Route.Address(false, host, port, "");
    }

    private Downstream remote(String name) {
        DownstreamSettings.Named named = settingsOf(name);
        Route.Address address = Route.Address.parse(named.url().orElseThrow(() -> fault(name, "url is not set.")))
                .orElseThrow(() -> fault(name, "url must look like http://host:port/optional/path."));
        Supplier<List<String>> tokens = named.tokenFile()
                .<Supplier<List<String>>>map(path -> {
                    var file = new TokenFile(vertx, "curfew.downstream." + name + ".token-file", path, 1);
                    if (file.tokens().isEmpty()) {
                        throw fault(name, "token-file names an empty file.");
                    }
                    return file::tokens;
                })
                .orElse(List::of);
        return create(name, () -> address, tokens);
    }

    private Downstream create(String name, Supplier<Route.Address> address, Supplier<List<String>> tokens) {
        Peer peer = peer(name);
        Optional<TlsConfiguration> tls = peer.settings
                .tlsConfigurationName()
                .map(bucket -> certificates
                        .get(bucket)
                        .orElseThrow(() -> fault(name, "tls-configuration-name names nothing under quarkus.tls.")))
                .or(certificates::getDefault);
        return new Downstream(peer, new Route(vertx, peer, address, tokens, tls));
    }

    private Peer peer(String name) {
        DownstreamSettings.Named named = settingsOf(name);
        if (named.attemptTimeout().toMillis() <= marginMs) {
            throw fault(name, "attempt-timeout must be above curfew.deadline.safety-margin.");
        }
        return peers.computeIfAbsent(Operations.spell(name), unknown -> new Peer(name, named, marginMs, meters, log));
    }

    /** A variable's underscore is read as a dash, so one name may stand in two spellings. The file's has both's values. */
    private DownstreamSettings.Named settingsOf(String name) {
        String spelt = spellings(name)
                .max(Comparator.comparing(key -> !key.equals(Operations.spell(key))))
                .orElse(name);
        return requireNonNull(settings.byName().get(spelt));
    }

    private Stream<String> spellings(String name) {
        return settings.byName().keySet().stream()
                .filter(key -> Operations.spell(key).equals(Operations.spell(name)));
    }

    private static ConfigurationException fault(String name, String what) {
        return new ConfigurationException("curfew.downstream." + name + "." + what);
    }
}
