package dev.curfew.internal.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Stream;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Function;

/**
 * What can outlast an answer: a request body that keeps coming, and an answer that the caller does not read. Vert.x
 * would hold either for ever, and offers no way to end them, so this goes down to Netty.
 */
public final class SlowClients {
    /** A smaller answer fits the socket's buffer, unless that is full already. */
    private static final long LARGE_ANSWER = 16 << 10;

    private SlowClients() {}

    /** HTTP/2 need not announce a body, so there every method but GET and HEAD counts as having one. */
    public static boolean announcesBody(HttpServerRequest request) {
        return request.headers().contains(HttpHeaders.CONTENT_LENGTH)
                || request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                || (request.version() == HttpVersion.HTTP_2
                        && !Endpoint.isRead(request.method().name()));
    }

    static boolean mayRemain(HttpServerRequest request) {
        return hasUnreadBody(request) || mayBeStuck(request);
    }

    private static boolean mayBeStuck(HttpServerRequest request) {
        long bytes = request.response().bytesWritten();
        ChannelHandlerContext netty = netty(request);
        if (bytes > LARGE_ANSWER || !netty.channel().isWritable()) {
            return true;
        }
        if (netty.handler() instanceof Http2ConnectionHandler http2) {
            var flow = http2.encoder().flowController();
            Http2Stream stream = http2.connection().stream(request.streamId());
            return stream != null
                    && Math.min(
                                    flow.windowSize(stream),
                                    flow.windowSize(http2.connection().connectionStream()))
                            < bytes;
        }
        return false;
    }

    static void whenFlushed(HttpServerRequest request, Runnable action) {
        connectionOf(request).writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> action.run());
    }

    /**
     * Lets the rest of the body come, since closing at once could destroy the answer, and cuts off what stays too long.
     * Whoever has begun to read the body goes on, so that no thread is left waiting for it.
     */
    static void clear(HttpServerRequest request, UnreadAnswers unread, Function<Runnable, ScheduledFuture<?>> later) {
        if (mayBeStuck(request)) {
            new LingeringClose(request, unread, later).watch();
            return;
        }
        // A small body has mostly come with its head, and is gone once the loop has handled what it has read.
        request.resume();
        connectionOf(request).eventLoop().execute(() -> {
            if (hasUnreadBody(request)) {
                new LingeringClose(request, unread, later).watch();
            }
        });
    }

    /** Holds on to its request, so it lets go as soon as there is nothing left to cut off. */
    private static final class LingeringClose implements Runnable, ChannelFutureListener {
        private final HttpServerRequest request;
        private final UnreadAnswers unread;
        private final ScheduledFuture<?> timer;
        private boolean read;

        LingeringClose(HttpServerRequest request, UnreadAnswers unread, Function<Runnable, ScheduledFuture<?>> later) {
            this.request = request;
            this.unread = unread;
            this.read = !mayBeStuck(request);
            this.timer = later.apply(this);
        }

        void watch() {
            if (!read) {
                unread.add(this, request.response().bytesWritten());
            }
            connectionOf(request).closeFuture().addListener(this);
            if (hasUnreadBody(request)) {
                request.end().onSuccess(ended -> {
                    if (read) {
                        letGo();
                    }
                });
                request.resume();
            }
            if (request.version() != HttpVersion.HTTP_2) {
                whenFlushed(request, () -> {
                    read = true;
                    unread.remove(this);
                    if (!hasUnreadBody(request)) {
                        letGo();
                    }
                });
            }
        }

        /** Time is up, or its memory is needed. */
        @Override
        public void run() {
            connectionOf(request).eventLoop().execute(() -> {
                letGo();
                if (!read || hasUnreadBody(request)) {
                    cutOff(request);
                }
            });
        }

        @Override
        public void operationComplete(ChannelFuture closed) {
            letGo();
        }

        private void letGo() {
            timer.cancel(false);
            unread.remove(this);
            connectionOf(request).closeFuture().removeListener(this);
        }
    }

    public static Channel connectionOf(HttpServerRequest request) {
        return netty(request).channel();
    }

    /** Keeps one caller's reset of its stream from closing an HTTP/2 connection under the others. Call it on its loop. */
    static void spareOtherStreams(HttpServerRequest request) {
        if (request.version() == HttpVersion.HTTP_2
                && netty(request).handler() instanceof Http2ConnectionHandler http2) {
            Http2Reset.guard(netty(request), http2);
        }
    }

    /**
     * The build has Quarkus call this where it would close the connection because an answer could not be written. Under a
     * deadline callers hang up as a matter of course, and on HTTP/2 that must not cost the other streams their answers.
     */
    public static Future<Void> closeUnlessShared(HttpConnection connection) {
        HttpScope scope = HttpScope.ofThisRequest();
        boolean shared =
                ((ConnectionBase) connection).channelHandlerContext().handler() instanceof Http2ConnectionHandler;
        return shared && scope != null && scope.isStoppable() ? Future.succeededFuture() : connection.close();
    }

    /** Ends the HTTP/2 stream if it is still open, or the HTTP/1 connection without waiting for it to drain. */
    static void cutOff(HttpServerRequest request) {
        ChannelHandlerContext netty = netty(request);
        netty.executor().execute(() -> {
            if (netty.handler() instanceof Http2ConnectionHandler http2) {
                Http2Reset.send(netty, http2, request.streamId());
            } else {
                netty.close();
            }
        });
    }

    static boolean hasUnreadBody(HttpServerRequest request) {
        return !request.isEnded() && announcesBody(request);
    }

    private static ChannelHandlerContext netty(HttpServerRequest request) {
        return ((ConnectionBase) request.connection()).channelHandlerContext();
    }
}
