package dev.curfew.internal.client;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.telemetry.Tracing;
import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.runtime.config.TlsConfigUtils;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.tracing.TracingPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The way to one downstream: its address, token and connections. Each event loop has a pool of its own. Across loops,
 * a reset could arrive just after its request had finished, and close the connection under its next user.
 */
final class HttpTransport implements Transport {
    private final String name;

    private final Vertx vertx;
    private final long connectMs;
    private final int maxConnections;
    private final Supplier<Address> address;
    private final Supplier<List<String>> tokens;
    private final Optional<TlsConfiguration> tls;
    private final Map<Thread, Pool> pools = new ConcurrentHashMap<>();

    /** The path has no slash at its end. */
    record Address(boolean secure, String host, int port, String path) {
        private static final Pattern URL =
                Pattern.compile("(?i)http(s?)://(?:([\\w.-]+)|\\[([0-9a-f:.]+)])(?::(\\d{1,5}))?(/[!$-;=@-~]*?)??/?");

        /** Not with {@code URI}, which knows no host with an underscore. */
        static Optional<Address> parse(String url) {
            Matcher parts = URL.matcher(url.strip());
            if (!parts.matches()) {
                return Optional.empty();
            }
            boolean secure = !parts.group(1).isEmpty();
            int port = parts.group(4) != null ? Integer.parseInt(parts.group(4)) : secure ? 443 : 80;
            return Optional.of(new Address(
                    secure,
                    requireNonNullElse(parts.group(2), parts.group(3)),
                    port,
                    requireNonNullElse(parts.group(5), "")));
        }
    }

    private record Pool(HttpClient client, String basePath) {}

    HttpTransport(
            Vertx vertx,
            String name,
            long connectMs,
            int maxConnections,
            Supplier<Address> address,
            Supplier<List<String>> tokens,
            Optional<TlsConfiguration> tls) {
        this.vertx = vertx;
        this.name = name;
        this.connectMs = connectMs;
        this.maxConnections = maxConnections;
        this.address = address;
        this.tokens = tokens;
        this.tls = tls;
    }

    @Override
    public Future<HttpClientRequest> connect(HttpCall call, long timeoutMs) {
        Pool pool = pools.computeIfAbsent(Thread.currentThread(), loop -> newPool());
        var options = new RequestOptions()
                .setMethod(call.method())
                .setURI(pool.basePath() + call.target())
                .setConnectTimeout(timeoutMs)
                .putHeader(HttpHeaders.USER_AGENT, "Curfew");
        List<String> known = tokens.get();
        if (!known.isEmpty()) {
            options.putHeader(HttpHeaders.AUTHORIZATION, "Bearer " + known.get(0));
        }
        if (call.body() != null) {
            options.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        }
        call.headers().forEach(options::putHeader);
        return pool.client().request(options);
    }

    @Override
    public Tracing.Span span(AbstractScope scope, HttpCall call) {
        Tracing.Span span = scope.span().child(name, System.nanoTime());
        if (span.equals(Tracing.Span.NONE)) {
            return span;
        }
        Address to = address.get();
        return span.with("http.request.method", call.method().name())
                .with("server.address", to.host())
                .with("server.port", to.port());
    }

    private Pool newPool() {
        Address base = address.get();
        var options = new HttpClientOptions()
                .setDefaultHost(base.host())
                .setDefaultPort(base.port())
                .setConnectTimeout((int) connectMs)
                .setKeepAliveTimeout(30)
                .setDecompressionSupported(true)
                .setTracingPolicy(TracingPolicy.IGNORE);
        tls.ifPresent(found -> TlsConfigUtils.configure(options, found));
        HttpClient client = vertx.httpClientBuilder()
                .with(options.setSsl(base.secure()).setUseAlpn(false))
                .with(new PoolOptions().setHttp1MaxSize(maxConnections))
                // Failures reach the attempt; without a handler each would also be logged with a stack trace.
                .withConnectHandler(connection -> connection.exceptionHandler(failure -> {}))
                .build();
        return new Pool(client, base.path());
    }

    /** Has new connections use the certificates that the registry has reloaded. */
    void reload(TlsConfiguration changed) {
        if (tls.filter(changed::equals).isPresent()) {
            pools.values().forEach(pool -> pool.client().updateSSLOptions(changed.getSSLOptions()));
        }
    }
}
