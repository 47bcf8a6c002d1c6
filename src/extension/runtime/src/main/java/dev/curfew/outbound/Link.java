package dev.curfew.outbound;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection to a downstream. Vert.x takes most interim answers for final ones, and would hand the real
 * answer to the connection's next user. So this drops them, and closes a connection that answers out of turn.
 */
final class Link extends ChannelDuplexHandler {
    final long openedNanos = System.nanoTime();
    long sentNanos = openedNanos;
    long answeredNanos = openedNanos;
    int uses;
    boolean failed;

    private int unanswered;
    private boolean dropping;

    /** The connection must have no answer on its way. Null for HTTP/2, which needs none of this. */
    static @Nullable Link of(HttpConnection connection) {
        var pipeline = ((ConnectionBase) connection).channel().pipeline();
        Link link = pipeline.get(Link.class);
        if (link == null && pipeline.get("codec") != null) {
            link = new Link();
            pipeline.addAfter("codec", null, link);
        }
        return link;
    }

    @Override
    public void write(ChannelHandlerContext netty, Object message, ChannelPromise done) {
        if (message instanceof HttpRequest) {
            unanswered++;
            uses++;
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
                answeredNanos = System.nanoTime();
            }
        }
        if (dropping) {
            dropping = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
        } else {
            netty.fireChannelRead(message);
        }
    }
}
