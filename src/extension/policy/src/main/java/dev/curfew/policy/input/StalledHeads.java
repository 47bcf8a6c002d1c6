package dev.curfew.policy.input;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.quarkus.vertx.http.HttpServerStart;
import io.quarkus.vertx.http.HttpsServerStart;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection that takes too long over the head of a request, and the oldest of them when there are too many.
 * Quarkus sees no request until its head is complete, and has no hook for a new connection, so this goes down to Netty.
 */
@Singleton
final class StalledHeads {
    private static final long LIMIT_SECONDS = 8;

    /** One can hold some 30 KiB. */
    private static final long MOST = Runtime.getRuntime().maxMemory() / (256 << 10);

    /** Over HTTP/2, less than this is the connection's own upkeep. */
    private static final int LEAST_HTTP2_HEAD = 256;

    private static final String DECODER = "httpDecoder";

    private final Set<Channel> stalled = new LinkedHashSet<>();

    void watchPlain(@ObservesAsync HttpServerStart start, Vertx vertx) {
        watchServers(vertx);
    }

    void watchSecure(@ObservesAsync HttpsServerStart start, Vertx vertx) {
        watchServers(vertx);
    }

    private void watchServers(Vertx vertx) {
        ((VertxInternal) vertx)
                .getAcceptorEventLoopGroup()
                .forEach(loop -> loop.execute(() -> ((SingleThreadEventLoop) loop)
                        .registeredChannelsIterator()
                        .forEachRemaining(server -> {
                            if (server instanceof ServerChannel
                                    && server.pipeline().get(Acceptor.class) == null) {
                                server.pipeline().addFirst(new Acceptor());
                            }
                        })));
    }

    private synchronized void add(Channel channel) {
        if (stalled.add(channel) && stalled.size() > MOST) {
            Channel oldest = stalled.iterator().next();
            stalled.remove(oldest);
            oldest.close();
        }
    }

    private synchronized void remove(Channel channel) {
        stalled.remove(channel);
    }

    private static final class Messages extends ChannelInboundHandlerAdapter {
        boolean seen;
        boolean inBody;

        @Override
        public void channelRead(ChannelHandlerContext netty, Object message) {
            seen = true;
            inBody = !(message instanceof LastHttpContent);
            netty.fireChannelRead(message);
        }
    }

    private final class Acceptor extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext netty, Object connection) {
            ((Channel) connection).pipeline().addFirst(new FirstRead());
            netty.fireChannelRead(connection);
        }
    }

    /** By the first read, Vert.x has added TLS and either its decoder or what will add one at the end. */
    private final class FirstRead extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext netty, Object bytes) {
            if (netty.pipeline().get(DECODER) == null) {
                netty.pipeline().addLast(new Watch());
            } else {
                netty.pipeline().addBefore(DECODER, null, new Watch());
            }
            netty.pipeline().remove(this);
            netty.fireChannelRead(bytes);
        }
    }

    /** Sees one connection's bytes, and whether they come to anything. */
    private final class Watch extends ChannelInboundHandlerAdapter {
        private @Nullable ScheduledFuture<?> timer;
        private @Nullable Messages messages;
        private @Nullable ChannelHandlerContext decoder;

        @Override
        public void channelRead(ChannelHandlerContext netty, Object bytes) {
            if (decoder == null || decoder.isRemoved()) {
                decoder = netty.pipeline().context(DECODER);
            }
            boolean waits = decoder == null ? readHttp2(netty, bytes) : readHttp1(netty, bytes);
            if (!waits) {
                settle(netty);
            } else if (timer == null && netty.channel().isActive()) {
                timer = netty.executor().schedule(() -> netty.close(), LIMIT_SECONDS, TimeUnit.SECONDS);
                add(netty.channel());
            }
        }

        private boolean readHttp1(ChannelHandlerContext netty, Object bytes) {
            if (messages == null) {
                messages = new Messages();
                netty.pipeline().addAfter(DECODER, null, messages);
            }
            messages.seen = false;
            netty.fireChannelRead(bytes);
            return !messages.seen && !messages.inBody;
        }

        /** A WebSocket has neither decoder. */
        private boolean readHttp2(ChannelHandlerContext netty, Object bytes) {
            var handler = netty.pipeline().get(Http2ConnectionHandler.class);
            boolean large = bytes instanceof ByteBuf buffer && buffer.readableBytes() >= LEAST_HTTP2_HEAD;
            int before = handler == null ? 0 : handler.connection().remote().lastStreamCreated();
            netty.fireChannelRead(bytes);
            return handler != null
                    && (large || timer != null)
                    && handler.connection().numActiveStreams() == 0
                    && handler.connection().remote().lastStreamCreated() == before;
        }

        @Override
        public void channelInactive(ChannelHandlerContext netty) {
            settle(netty);
            netty.fireChannelInactive();
        }

        private void settle(ChannelHandlerContext netty) {
            if (timer != null) {
                timer.cancel(false);
                timer = null;
                remove(netty.channel());
            }
        }
    }
}
