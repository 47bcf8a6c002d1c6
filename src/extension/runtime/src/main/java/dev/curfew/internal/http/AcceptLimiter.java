package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.AttributeKey;
import io.netty.util.concurrent.Promise;
import java.util.ArrayDeque;

/**
 * Lets a server's new connections in a few at each turn of the event loops, the newest first. It turns nobody away.
 *
 * <p>A connection costs several cheap answers, and an HTTP/1 caller opens one whenever all of its others wait. Taken as
 * they come, they would delay the open ones, which would bring more of them, and nothing would be answered again.
 */
final class Door extends ChannelInboundHandlerAdapter {
    private static final int AT_A_TIME = 48;

    /** So that one loop that is blocked cannot keep connections from the others. */
    private static final long LONGEST_ENTRY_MS = 100;

    private static final AttributeKey<Long> WAITED_NANOS = AttributeKey.valueOf(Door.class, "waited");

    private record Visitor(Channel connection, long sinceNanos) {}

    private final ArrayDeque<Visitor> waiting = new ArrayDeque<>();
    private int entering;

    static void put(Channel server) {
        server.eventLoop().execute(() -> {
            if (server.isOpen() && server.pipeline().get(Door.class) == null) {
                server.pipeline().addFirst(new Door());
            }
        });
    }

    /** How long the connection was kept waiting, for its first request, and zero from then on. */
    static long takeWaitNanos(Channel connection) {
        Long waited = connection.attr(WAITED_NANOS).get();
        if (waited == null) {
            return 0;
        }
        connection.attr(WAITED_NANOS).set(null);
        return waited;
    }

    @Override
    public void channelRead(ChannelHandlerContext netty, Object connection) {
        waiting.addLast(new Visitor((Channel) connection, System.nanoTime()));
        letIn(netty);
    }

    private void letIn(ChannelHandlerContext netty) {
        while (entering < AT_A_TIME && !waiting.isEmpty()) {
            Visitor next = waiting.removeLast();
            Channel connection = next.connection();
            connection.attr(WAITED_NANOS).set(System.nanoTime() - next.sinceNanos());
            netty.fireChannelRead(connection);

            Promise<Boolean> entered = netty.executor().newPromise();
            Runnable enter = () -> entered.trySuccess(true);
            // A timer, unlike a task, waits until the loop has read its sockets again.
            connection.eventLoop().execute(() -> connection.eventLoop().schedule(enter, 0, MILLISECONDS));
            var overdue = netty.executor().schedule(enter, LONGEST_ENTRY_MS, MILLISECONDS);
            entering++;
            entered.addListener(done -> netty.executor().execute(() -> {
                overdue.cancel(false);
                entering--;
                letIn(netty);
            }));
        }
    }

    @Override
    public void channelUnregistered(ChannelHandlerContext netty) {
        waiting.forEach(visitor -> visitor.connection().unsafe().closeForcibly());
        waiting.clear();
        netty.fireChannelUnregistered();
    }
}
