package dev.curfew.outbound;

import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.FailureLog;
import dev.curfew.outbound.DownstreamSettings.Peer;
import dev.curfew.secret.ProcessToken;
import dev.curfew.secret.TokenFile;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.vertx.http.HttpServer;
import io.vertx.core.Vertx;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** Hands out the services that are named under {@code curfew.downstream}. Their settings are checked at start. */
@Singleton
public final class Downstreams {
    private final Map<String, Downstream> byName = new ConcurrentHashMap<>();
    private final Vertx vertx;
    private final DownstreamSettings settings;
    private final long marginMs;
    private final HttpServer server;
    private final MeterRegistry metrics;
    private final FailureLog log;

    Downstreams(
            Vertx vertx,
            DownstreamSettings settings,
            DeadlineSettings deadlines,
            HttpServer server,
            MeterRegistry metrics,
            FailureLog log) {
        this.vertx = vertx;
        this.settings = settings;
        this.marginMs = deadlines.safetyMargin().toMillis();
        this.server = server;
        this.metrics = metrics;
        this.log = log;
        settings.byName().forEach((name, peer) -> peer.url().ifPresent(url -> byName.put(name, remote(name, url))));
    }

    /** Runs after the application's own observers, which may have claimed a name for this process. */
    void refuseMisspeltNames(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        settings.byName().keySet().forEach(this::named);
    }

    /** Fails unless {@code curfew.downstream.<name>.url} is set. */
    public Downstream named(String name) {
        Downstream known = byName.get(name);
        if (known == null) {
            throw new ConfigurationException(setting(name, "url") + " is not set.");
        }
        return known;
    }

    /** Like {@link #named}, but with no URL set it calls this very process, in the {@code service} role. */
    public Downstream namedOrSelf(String name) {
        List<String> token = List.of(ProcessToken.VALUE);
        return byName.computeIfAbsent(name, unset -> create(name, this::ownUrl, () -> token));
    }

    private URI ownUrl() {
        Config config = ConfigProvider.getConfig();
        String host =
                config.getValue("quarkus.http.host", String.class).replaceFirst("^(0\\.0\\.0\\.0|::)$", "127.0.0.1");
        // After a live reload the server does not know its port.
        int port = server.getPort() > 0 ? server.getPort() : config.getValue("quarkus.http.port", Integer.class);
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }

    private Downstream remote(String name, URI url) {
        if (!String.valueOf(url.getScheme()).matches("(?i)https?")
                || url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null) {
            throw new ConfigurationException(setting(name, "url") + " must look like http://host:port/optional/path.");
        }
        Supplier<List<String>> tokens = peer(name)
                .tokenFile()
                .<Supplier<List<String>>>map(path -> {
                    var file = new TokenFile(vertx, setting(name, "token-file"), path, 1);
                    if (file.tokens().isEmpty()) {
                        throw new ConfigurationException(setting(name, "token-file") + " names an empty file.");
                    }
                    return file::tokens;
                })
                .orElse(List::of);
        return create(name, () -> url, tokens);
    }

    private Downstream create(String name, Supplier<URI> url, Supplier<List<String>> tokens) {
        Peer peer = peer(name);
        if (peer.attemptTimeout().toMillis() <= marginMs) {
            throw new ConfigurationException(
                    setting(name, "attempt-timeout") + " must be above curfew.deadline.safety-margin.");
        }
        return new Downstream(name, new Route(vertx, peer, url, tokens), marginMs, metrics, log);
    }

    private Peer peer(String name) {
        return Objects.requireNonNull(settings.byName().get(name));
    }

    private static String setting(String name, String leaf) {
        return "curfew.downstream." + name + "." + leaf;
    }
}
