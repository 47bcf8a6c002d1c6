package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AttributeKey;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection to a downstream. Vert.x takes most interim answers for final ones, and would hand the real
 * answer to the connection's next user. So this drops them, and closes a connection that answers out of turn.
 */
final class ClientConnection extends ChannelDuplexHandler {
    private static final AttributeKey<ResetLimit> RESETS = AttributeKey.valueOf(ClientConnection.class, "resets");

    final long openedNanos = System.nanoTime();
    volatile long sentNanos = openedNanos;
    volatile long answeredNanos = openedNanos;
    final AtomicInteger uses = new AtomicInteger();
    volatile boolean failed;

    /** Told when a request is aborted with no answer begun. */
    volatile Consumer<ClientConnection> onAbandoned = known -> {};

    private final @Nullable Channel channel;

    /** The request whose answer is not complete yet. */
    private volatile @Nullable HttpClientRequest user;

    private int unanswered;
    private boolean answering;
    private boolean dropping;

    private ClientConnection(@Nullable Channel channel) {
        this.channel = channel;
    }

    /** For a request that has its connection and has written nothing. HTTP/2 needs none of this, and gets a blank. */
    static ClientConnection of(HttpClientRequest request) {
        if (request.version() == HttpVersion.HTTP_2
                || !(request.connection() instanceof ConnectionBase connection)
                || connection.channel().pipeline().get("codec") == null) {
            return new ClientConnection(null);
        }
        var pipeline = connection.channel().pipeline();
        ClientConnection known = pipeline.get(ClientConnection.class);
        if (known == null) {
            known = new ClientConnection(connection.channel());
            pipeline.addAfter("codec", null, known);
        }
        known.user = request;
        return known;
    }

    /** Vert.x follows a redirect with a new request, of which it tells nobody. */
    @SuppressWarnings("deprecation") // Nothing else says how the application wants redirects followed.
    static void onRedirect(HttpClient client, HttpClientRequest request, Consumer<HttpClientRequest> next) {
        if (request.isFollowRedirects()) {
            request.redirectHandler(response -> {
                Future<RequestOptions> target = client.redirectHandler().apply(response);
                return target == null ? null : target.compose(client::request).onSuccess(next::accept);
            });
        }
    }

    boolean isHttp1() {
        return channel != null;
    }

    boolean isAnswering(HttpClientRequest request) {
        return channel == null || request.equals(user);
    }

    /** Resetting a request that has just finished would close the connection under its next user. */
    void abort(HttpClientRequest request) {
        if (channel == null && request.version() == HttpVersion.HTTP_2) {
            Future<?> ended = request.response().compose(HttpClientResponse::end);
            Channel shared = ((ConnectionBase) request.connection()).channel();
            shared.attr(RESETS).compareAndSet(null, new ResetLimit());
            shared.attr(RESETS)
                    .get()
                    .reset(
                            (nanos, again) -> shared.eventLoop().schedule(again, nanos, NANOSECONDS),
                            ended::isComplete,
                            request::reset);
        } else if (channel == null || channel.eventLoop().inEventLoop()) {
            if (isAnswering(request)) {
                if (unanswered > 0) {
                    onAbandoned.accept(this);
                }
                request.reset();
            }
        } else {
            channel.eventLoop().execute(() -> abort(request));
        }
    }

    @Override
    public void write(ChannelHandlerContext netty, Object message, ChannelPromise done) {
        if (message instanceof HttpRequest) {
            unanswered++;
            uses.incrementAndGet();
            sentNanos = System.nanoTime();
        }
        netty.write(message, done);
    }

    @Override
    public void channelRead(ChannelHandlerContext netty, Object message) {
        if (message instanceof HttpResponse answer) {
            int status = answer.status().code();
            // A client may wait for a 100, which Vert.x handles well.
            dropping = unanswered == 0 || (status > 100 && status < 200);
            if (unanswered == 0 || status == 101) {
                netty.close();
            } else if (status >= 200) {
                unanswered--;
                answering = true;
                answeredNanos = System.nanoTime();
            }
        }
        if (answering && message instanceof LastHttpContent) {
            answering = false;
            user = null;
        }
        if (dropping) {
            dropping = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
        } else {
            netty.fireChannelRead(message);
        }
    }
}
