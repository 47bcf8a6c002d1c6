package dev.curfew.internal.client;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.text.Headers;
import dev.curfew.outbound.Reply;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import jakarta.ws.rs.ProcessingException;
import jakarta.ws.rs.client.Entity;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.ext.WriterInterceptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;
import org.jboss.resteasy.reactive.client.handlers.ClientSendRequestHandler;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.common.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends the call of a REST client that is named as a downstream, over the client's own connections, in place of its
 * one attempt. Its filters, readers and exception mappers then see the last reply.
 */
record RestClientTransport(
        HttpClient client,
        URI uri,
        MultiMap headers,
        boolean followsRedirects,
        long ownTimeoutMs,
        boolean isRetriedAlready)
        implements Transport {
    /** What streams in either direction can be sent only once. */
    static boolean canRepeat(RestClientRequestContext rest) {
        return rest.isRegisterBodyHandler()
                && !String.valueOf(rest.getRequestHeaders().getHeader("Accept")).startsWith("multipart/")
                && !(streamsUp(rest) || rest.isFileDownload() || rest.isInputStreamDownload());
    }

    static boolean streamsUp(RestClientRequestContext rest) {
        return rest.isMultipart() || rest.isFileUpload() || rest.isInputStreamUpload() || rest.isMultiBufferUpload();
    }

    /** The writers may add to the headers. */
    static @Nullable Buffer bodyOf(RestClientRequestContext rest, MultivaluedMap<String, String> fields)
            throws IOException {
        Entity<?> entity = rest.getEntity();
        if (entity == null) {
            return null;
        }
        if (entity.getMediaType() != null && !entity.getMediaType().getType().equals("ignored")) {
            fields.putSingle("Content-Type", entity.getMediaType().toString());
        }
        return rest.writeEntity(
                entity, fields, rest.getConfiguration().getWriterInterceptors().toArray(WriterInterceptor[]::new));
    }

    static void deliver(
            DownstreamState peer, CallSettings settings, RestClientRequestContext rest, TransactionPause pause)
            throws IOException {
        var fields = rest.getRequestHeadersAsMap();
        if (rest.getConfiguration().getProperty(QuarkusRestClientProperties.STATIC_HEADERS)
                instanceof Map<?, ?> fixed) {
            fixed.forEach((name, value) -> fields.putSingle(name.toString(), value.toString()));
        }
        Buffer body = bodyOf(rest, fields);
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        fields.forEach(headers::add);
        boolean follows = Boolean.TRUE.equals(rest.getConfiguration().getProperty(RestClientFilter.FOLLOWS_REDIRECTS));
        long ownMs = rest.getConfiguration().getProperty(QuarkusRestClientProperties.READ_TIMEOUT) instanceof Long own
                        && own > 0
                ? own
                : CallSettings.NEVER;
        var transport = new RestClientTransport(
                rest.getHttpClient(),
                rest.getUri(),
                headers,
                follows,
                ownMs,
                RestClientSettings.isRetriedAlready(rest.getInvokedMethod()));
        Map<String, String> key =
                headers.contains(Headers.KEY) ? Map.of(Headers.KEY, headers.get(Headers.KEY)) : Map.of();
        var call = new HttpCall(
                HttpMethod.valueOf(rest.getHttpMethod()), "", key, body, reply -> reply.status() < 400, Budget.NONE);

        rest.suspend();
        Supplier<Cancellable> send = () -> StoppableTask.uni(() -> new RetryingCall(peer, settings, transport, call))
                .subscribe()
                .with(reply -> resume(rest, reply), failure -> rest.resume(asClientWould(failure)));
        var unused = rest.invokedMethodReturnsAsyncType() ? send.get() : pause.during(send);
    }

    private static Throwable asClientWould(Throwable failure) {
        if (failure instanceof Problem ours) {
            return Stops.isStop(ours) ? RestClientCall.asTimeout(ours) : ours;
        }
        return failure instanceof RuntimeException ? failure : new ProcessingException(failure);
    }

    private static void resume(RestClientRequestContext rest, Reply reply) {
        var headers = new CaseInsensitiveMap<String>();
        reply.headers().forEach(headers::add);
        rest.setResponseStatus(reply.status())
                .setResponseReasonPhrase(
                        HttpResponseStatus.valueOf(reply.status()).reasonPhrase())
                .setResponseHeaders(headers)
                .setResponseEntityStream(
                        reply.body().length() == 0
                                ? null
                                : new ByteArrayInputStream(reply.body().getBytes()));
        int sender = IntStream.range(0, rest.getHandlers().length)
                .filter(at -> rest.getHandlers()[at] instanceof ClientSendRequestHandler)
                .findFirst()
                .orElseThrow();
        rest.setPosition(sender + 1);
        rest.resume();
    }

    @Override
    public Future<HttpClientRequest> connect(HttpCall call, long timeoutMs) {
        return client.request(new RequestOptions()
                .setMethod(call.method())
                .setAbsoluteURI(uri.toASCIIString())
                .setHeaders(MultiMap.caseInsensitiveMultiMap().addAll(headers))
                .setFollowRedirects(followsRedirects)
                .setIdleTimeout(ownTimeoutMs) // The client's read-timeout, as it applies that itself.
                .setConnectTimeout(Math.min(timeoutMs, ownTimeoutMs)));
    }

    @Override
    public void onRedirect(HttpClientRequest request, Consumer<HttpClientRequest> next) {
        ClientConnection.onRedirect(client, request, next);
    }

    @Override
    public boolean isStock() {
        return true;
    }
}
