package dev.curfew.internal.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2LifecycleManager;
import io.netty.handler.codec.http2.Http2Stream;

/**
 * Resets a stream whose answer is still queued, and spares the connection's other streams. The dropped answer's write
 * fails, for which Vert.x would close the connection, and so would Netty after 200 times.
 */
final class Http2Reset extends ChannelInboundHandlerAdapter implements Http2LifecycleManager {
    private final Http2ConnectionHandler http2;

    private Http2Reset(Http2ConnectionHandler http2) {
        this.http2 = http2;
    }

    static void send(ChannelHandlerContext netty, Http2ConnectionHandler http2, int streamId) {
        if (http2.connection().stream(streamId) == null) {
            return;
        }
        guard(netty, http2);
        http2.resetStream(netty, streamId, Http2Error.CANCEL.code(), netty.newPromise());
        netty.flush();
    }

    static void guard(ChannelHandlerContext netty, Http2ConnectionHandler http2) {
        if (netty.pipeline().get(Http2Reset.class) == null) {
            var guard = new Http2Reset(http2);
            netty.pipeline().addBefore(netty.name(), null, guard);
            http2.encoder().lifecycleManager(guard);
        }
    }

    private boolean followsFromReset(Throwable failure) {
        if (String.valueOf(failure.getMessage()).startsWith("Stream no longer exists")) {
            return true; // The caller has reset it while a worker thread's answer was on its way to the event loop.
        }
        Http2Stream stream = failure instanceof Http2Exception.StreamException error
                ? http2.connection().stream(error.streamId())
                : null;
        return stream != null && stream.isResetSent();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext netty, Throwable failure) {
        if (!followsFromReset(failure)) {
            netty.fireExceptionCaught(failure);
        }
    }

    @Override
    public void onError(ChannelHandlerContext netty, boolean outbound, Throwable failure) {
        if (!followsFromReset(failure)) {
            http2.onError(netty, outbound, failure);
        }
    }

    @Override
    public void closeStreamLocal(Http2Stream stream, ChannelFuture written) {
        http2.closeStreamLocal(stream, written);
    }

    @Override
    public void closeStreamRemote(Http2Stream stream, ChannelFuture written) {
        http2.closeStreamRemote(stream, written);
    }

    @Override
    public void closeStream(Http2Stream stream, ChannelFuture written) {
        http2.closeStream(stream, written);
    }

    @Override
    public ChannelFuture resetStream(ChannelHandlerContext netty, int streamId, long code, ChannelPromise done) {
        return http2.resetStream(netty, streamId, code, done);
    }

    @Override
    public ChannelFuture goAway(
            ChannelHandlerContext netty, int lastStreamId, long code, ByteBuf data, ChannelPromise done) {
        return http2.goAway(netty, lastStreamId, code, data, done);
    }
}
