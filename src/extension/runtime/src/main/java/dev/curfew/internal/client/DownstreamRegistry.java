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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes each downstream from its settings, once, for {@link Downstream} and the REST client alike. */
@Singleton
public final class DownstreamRegistry implements Downstreams {
    /** The name of all clients from {@code ClientBuilder}, in settings and metrics. */
    static final String CLIENT_BUILDER = "client-builder";

    private final Map<String, DownstreamState> peers = new ConcurrentHashMap<>();
    private final Map<String, HttpDownstream> byName = new ConcurrentHashMap<>();
    private final Map<String, RestClientSettings> restClients = new ConcurrentHashMap<>();
    private final Vertx vertx;
    private final DownstreamConfig settings;
    final CallTime callTime;
    private final TlsConfigurationRegistry certificates;
    private final Meters meters;
    final FailureLog log;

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
                .filter(name -> !peers.containsKey(Operations.spell(name)) && !name.equals(CLIENT_BUILDER))
                .forEach(name -> {
                    if (settingsOf(name).url().isEmpty()) {
                        throw fault(
                                name,
                                "url is not set, and no REST client has that config key. The keys are "
                                        + new TreeSet<>(restClients.keySet()) + ".");
                    }
                    named(name);
                });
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

    /** For a REST client's config key, which needs no URL. Any other name has no settings, and only labels its meters. */
    RestClientSettings ofRestClient(String name) {
        return restClients.computeIfAbsent(name, first -> {
            DownstreamConfig.Named named = settingsOf(name);
            Map<String, CallSettings> methods = new HashMap<>();
            named.methods()
                    .keySet()
                    .forEach(method -> methods.put(
                            Operations.spell(method),
                            callSettings(
                                    name,
                                    true,
                                    Stream.concat(
                                                    spellings(named.methods(), method)
                                                            .<DownstreamConfig.PerCall>map(named.methods()::get),
                                                    Stream.of(named))
                                            .toList())));
            return new RestClientSettings(peer(name), callSettings(name, true, List.of(named)), methods);
        });
    }

    /** Stops the start if a setting names a method that the REST client does not have. */
    void checkRestClient(String name, List<String> methods) {
        List<String> known = methods.stream().map(Operations::spell).toList();
        for (String method : settingsOf(name).methods().keySet()) {
            if (!known.contains(Operations.spell(method))) {
                throw fault(
                        name,
                        "methods." + method + " names no method. These exist: " + String.join(", ", methods) + ".");
            }
        }
        ofRestClient(name);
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
        DownstreamConfig.Named named = settingsOf(name);
        if (!named.methods().isEmpty()) {
            throw fault(name, "methods is only for a REST client.");
        }
        CallSettings calls = callSettings(name, false, List.of(named));
        Optional<TlsConfiguration> tls = named.tlsConfigurationName()
                .map(bucket -> certificates
                        .get(bucket)
                        .orElseThrow(() -> fault(name, "tls-configuration-name names nothing under quarkus.tls.")))
                .or(certificates::getDefault);
        return new HttpDownstream(
                peer(name),
                calls,
                new HttpTransport(
                        vertx, name, calls.connectMs(), named.maxConnections(), address, tokensOf(name), tls));
    }

    private DownstreamState peer(String name) {
        return peers.computeIfAbsent(Operations.spell(name), unknown -> new DownstreamState(name, meters, log));
    }

    private CallSettings callSettings(String name, boolean stock, List<DownstreamConfig.PerCall> levels) {
        CallSettings made = CallSettings.of(levels, stock, callTime);
        if (!callTime.isWorthSending(made.policy().attemptTimeout())) {
            throw fault(name, "attempt-timeout must be above curfew.deadline.safety-margin.");
        }
        if (made.guarded()) {
            peer(name).guard();
        }
        return made;
    }

    private DownstreamConfig.Named settingsOf(String name) {
        return requireNonNull(settings.byName()
                .get(spellings(settings.byName(), name).findFirst().orElse(name)));
    }

    /** A variable's underscore is read as a dash, so one name may stand in two spellings. The file's comes first, and has both's values. */
    private static Stream<String> spellings(Map<String, ?> settings, String name) {
        return settings.keySet().stream()
                .filter(key -> Operations.spell(key).equals(Operations.spell(name)))
                .sorted(Comparator.comparing(key -> key.equals(Operations.spell(key))));
    }

    private static ConfigurationException fault(String name, String what) {
        return new ConfigurationException("curfew.downstream." + name + "." + what);
    }
}
