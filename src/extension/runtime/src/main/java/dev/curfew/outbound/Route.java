package dev.curfew.outbound;

import dev.curfew.outbound.DownstreamSettings.Peer;
import io.netty.channel.EventLoop;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.impl.ContextInternal;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The way to one downstream: its address, token and connections. Each event loop has a pool of its own. Across loops,
 * a reset could arrive just after its request had finished, and close the connection under its next user.
 */
final class Route {
    final Peer settings;
    private final Vertx vertx;
    private final Supplier<URI> url;
    private final Supplier<List<String>> tokens;
    private final Map<EventLoop, Pool> pools = new ConcurrentHashMap<>();

    private record Pool(HttpClient client, String basePath) {}

    Route(Vertx vertx, Peer settings, Supplier<URI> url, Supplier<List<String>> tokens) {
        this.vertx = vertx;
        this.settings = settings;
        this.url = url;
        this.tokens = tokens;
    }

    /** Yields a request once it has a connection, with nothing written yet. */
    Future<HttpClientRequest> connect(ContextInternal context, Call call, long timeoutMs) {
        Pool pool = pools.computeIfAbsent(context.nettyEventLoop(), loop -> newPool());
        var options = new RequestOptions()
                .setMethod(call.method)
                .setURI(pool.basePath() + call.target)
                .setConnectTimeout(timeoutMs);
        List<String> known = tokens.get();
        if (!known.isEmpty()) {
            options.putHeader(HttpHeaders.AUTHORIZATION, "Bearer " + known.get(0));
        }
        if (call.key != null) {
            options.putHeader("Idempotency-Key", call.key);
        }
        if (call.body != null) {
            options.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        }
        return pool.client().request(options);
    }

    private Pool newPool() {
        URI base = url.get();
        boolean tls = base.getScheme().equalsIgnoreCase("https");
        var options = new HttpClientOptions()
                .setSsl(tls)
                .setDefaultHost(base.getHost())
                .setDefaultPort(base.getPort() >= 0 ? base.getPort() : tls ? 443 : 80)
                .setConnectTimeout((int) settings.connectTimeout().toMillis())
                .setKeepAliveTimeout(30);
        HttpClient client = vertx.httpClientBuilder()
                .with(options)
                .with(new PoolOptions().setHttp1MaxSize(settings.maxConnections()))
                // Failures reach the attempt; without a handler each would also be logged with a stack trace.
                .withConnectHandler(connection -> connection.exceptionHandler(failure -> {}))
                .build();
        return new Pool(client, base.getRawPath().replaceFirst("/$", ""));
    }
}
