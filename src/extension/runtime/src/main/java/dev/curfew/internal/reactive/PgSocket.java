package dev.curfew.internal.reactive;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.vertx.core.net.SocketAddress;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionBase;
import io.vertx.sqlclient.spi.ConnectionFactory;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** What the client knows of a connection but does not tell: its address, and whether a transaction is open. */
final class PgSocket extends ChannelInboundHandlerAdapter {
    private final SqlConnectionBase<?> connection;
    private final SocketConnectionBase socket;

    // Each message is a type, a length and a body. That of ReadyForQuery is the state of the transaction.
    private int headerBytes;
    private byte type;
    private int bodyBytes;
    private byte transaction = 'I';

    /** While set, it gets all that comes. The client drops an error that the end of the connection follows. */
    @Nullable
    StringBuilder transcript;

    /** The connection must be idle. */
    PgSocket(SqlConnection opened) {
        connection = (SqlConnectionBase<?>) opened;
        socket = (SocketConnectionBase) connection.unwrap();
        // Commands that are sent together then share one system call.
        socket.socket()
                .channelHandlerContext()
                .pipeline()
                .addFirst(new FlushConsolidationHandler(256, true))
                .addBefore("codec", null, this);
    }

    SocketConnectionBase stock() {
        return socket;
    }

    ConnectionFactory factory() {
        return connection.factory();
    }

    /** The holder gets the connection's events until it is taken back. */
    void lendTo(io.vertx.sqlclient.impl.Connection.Holder holder) {
        if (socket.isValid()) {
            socket.init(holder);
        }
    }

    void takeBack() {
        lendTo(connection);
    }

    /** The address that this connection reached, since the name may by now stand for another server. */
    SocketAddress server() {
        return socket.server();
    }

    boolean inTransaction() {
        return transaction != 'I';
    }

    boolean transactionFailed() {
        return transaction == 'E';
    }

    @Override
    public void channelRead(ChannelHandlerContext netty, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (transcript != null) {
            transcript.append(bytes.toString(StandardCharsets.ISO_8859_1));
        }
        for (int at = bytes.readerIndex(), end = bytes.writerIndex(); at < end; ) {
            if (headerBytes == 0) {
                type = bytes.getByte(at++);
                headerBytes++;
            } else if (headerBytes < 5) {
                bodyBytes = (bodyBytes << 8) | bytes.getUnsignedByte(at++);
                bodyBytes -= ++headerBytes == 5 ? 4 : 0;
            } else {
                transaction = type == 'Z' ? bytes.getByte(at) : transaction;
                int skipped = Math.min(bodyBytes, end - at);
                at += skipped;
                bodyBytes -= skipped;
            }
            headerBytes = headerBytes == 5 && bodyBytes == 0 ? 0 : headerBytes;
        }
        netty.fireChannelRead(message);
    }
}
