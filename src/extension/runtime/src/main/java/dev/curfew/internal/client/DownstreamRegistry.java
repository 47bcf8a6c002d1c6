package dev.curfew.internal.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.config.DownstreamConfig;
import dev.curfew.internal.config.TokenFile;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.outbound.Downstream;
import dev.curfew.outbound.Downstreams;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.tls.CertificateUpdatedEvent;
import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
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
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Makes each downstream from its settings, once, for {@link Downstream} and the REST client alike. */
@Singleton
public final class DownstreamRegistry implements Downstreams {
    private final Map<String, DownstreamState> peers = new ConcurrentHashMap<>();
    private final Map<String, HttpDownstream> byName = new ConcurrentHashMap<>();
    private final Vertx vertx;
    private final DownstreamConfig settings;
    final CallTime callTime;
    private final TlsConfigurationRegistry certificates;
    private final Meters meters;
    private final FailureLog log;

    DownstreamRegistry(
            Vertx vertx,
            DownstreamConfig settings,
            DeadlineConfig deadlines,
            TlsConfigurationRegistry certificates,
            Meters meters,
            FailureLog log) {
        this.vertx = vertx;
        this.settings = settings;
        this.callTime = new CallTime(deadlines.safetyMargin().toMillis());

        this.certificates = certificates;
        this.meters = meters;
        this.log = log;
    }

    /** Runs after the application's own observers, which may have given a downstream its URL. */
    void refuseMisspeltNames(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        settings.byName().keySet().stream()
                .filter(name -> !peers.containsKey(Operations.spell(name)))
                .forEach(this::named);
    }

    void reload(@Observes CertificateUpdatedEvent update) {
        byName.values().forEach(downstream -> downstream.route.reload(update.tlsConfiguration()));
    }

    @Override
    public Downstream named(String name) {
        return byName.computeIfAbsent(Operations.spell(name), unknown -> {
            var address = addressOf(name, settingsOf(name).url().orElseThrow(() -> fault(name, "url is not set.")));
            return create(name, () -> address);
        });
    }

    @Override
    public Downstream named(String name, Supplier<String> url) {
        return settingsOf(name).url().isPresent()
                ? named(name)
                : byName.computeIfAbsent(
                        Operations.spell(name), unknown -> create(name, () -> addressOf(name, url.get())));
    }

    /** Null unless the name stands under {@code curfew.downstream}. One that is a REST client's needs no URL. */
    @Nullable
    DownstreamState peerIfNamed(String name) {
        DownstreamState peer = spellings(name).findAny().isPresent() ? peer(name) : null;
        return derivesKeys(name) && !hasOtherSettings(name) ? null : peer;
    }

    boolean derivesKeys(String name) {
        return spellings(name).findAny().isPresent() && settingsOf(name).deriveKeys();
    }

    /** To ask for keys alone is not to ask for timeouts and retries. */
    private static boolean hasOtherSettings(String name) {
        String prefix = Operations.spell("curfew.downstream." + name + ".");
        return StreamSupport.stream(
                        ConfigProvider.getConfig().getPropertyNames().spliterator(), false)
                .map(Operations::spell)
                .anyMatch(setting -> setting.startsWith(prefix) && !setting.equals(prefix + "derive-keys"));
    }

    private static HttpTransport.Address addressOf(String name, String url) {
        return HttpTransport.Address.parse(url)
                .orElseThrow(() -> fault(name, "url must look like http://host:port/optional/path."));
    }

    private Supplier<List<String>> tokensOf(String name) {
        return settingsOf(name)
                .tokenFile()
                .<Supplier<List<String>>>map(path -> {
                    var file = new TokenFile(vertx, "curfew.downstream." + name + ".token-file", path, 1);
                    if (file.tokens().isEmpty()) {
                        throw fault(name, "token-file names an empty file.");
                    }
                    return file::tokens;
                })
                .orElse(List::of);
    }

    private HttpDownstream create(String name, Supplier<HttpTransport.Address> address) {
        DownstreamState peer = peer(name);
        Optional<TlsConfiguration> tls = peer.settings
                .tlsConfigurationName()
                .map(bucket -> certificates
                        .get(bucket)
                        .orElseThrow(() -> fault(name, "tls-configuration-name names nothing under quarkus.tls.")))
                .or(certificates::getDefault);
        return new HttpDownstream(peer, new HttpTransport(vertx, peer, address, tokensOf(name), tls));
    }

    private DownstreamState peer(String name) {
        DownstreamConfig.Named named = settingsOf(name);
        if (!callTime.isWorthSending(named.attemptTimeout().toMillis())) {
            throw fault(name, "attempt-timeout must be above curfew.deadline.safety-margin.");
        }
        return peers.computeIfAbsent(
                Operations.spell(name), unknown -> new DownstreamState(name, named, callTime, meters, log));
    }

    /** A variable's underscore is read as a dash, so one name may stand in two spellings. The file's has both's values. */
    private DownstreamConfig.Named settingsOf(String name) {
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
