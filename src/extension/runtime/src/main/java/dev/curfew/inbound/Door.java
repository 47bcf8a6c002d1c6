package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;

/**
 * Lets a server's new connections in a few at each turn of the event loops, the newest first.
 *
 * <p>A connection costs several cheap answers, and an HTTP/1 caller opens one whenever all of its others wait. Taken as
 * they come, they would delay the open ones, which would bring more of them, and nothing would be answered again.
 */
final class Door extends ChannelInboundHandlerAdapter {
    private static final int AT_A_TIME = 8;

    private record Visitor(Channel connection, long sinceNanos) {}

    private final ArrayDeque<Visitor> waiting = new ArrayDeque<>();
    private final long longestWaitNanos;
    private int entering;

    private Door(long longestWaitNanos) {
        this.longestWaitNanos = longestWaitNanos;
    }

    /** @param longestWaitNanos after which no request can have time left, so that its connection is closed unread */
    static void put(Channel server, long longestWaitNanos) {
        server.eventLoop().execute(() -> {
            if (server.isOpen() && server.pipeline().get(Door.class) == null) {
                server.pipeline().addFirst(new Door(longestWaitNanos));
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext netty, Object connection) {
        long now = System.nanoTime();
        waiting.addLast(new Visitor((Channel) connection, now));
        letIn(netty, now);
    }

    private void letIn(ChannelHandlerContext netty, long now) {
        while (!waiting.isEmpty() && now - waiting.getFirst().sinceNanos() > longestWaitNanos) {
            waiting.removeFirst().connection().unsafe().closeForcibly();
        }
        while (entering < AT_A_TIME && !waiting.isEmpty()) {
            Channel connection = waiting.removeLast().connection();
            entering++;
            netty.fireChannelRead(connection);
            Runnable entered = () -> netty.executor().execute(() -> {
                entering--;
                letIn(netty, System.nanoTime());
            });
            // A timer, unlike a task, waits until the loop has read its sockets again.
            connection.eventLoop().execute(() -> connection.eventLoop().schedule(entered, 0, NANOSECONDS));
        }
    }

    @Override
    public void channelUnregistered(ChannelHandlerContext netty) {
        waiting.forEach(visitor -> visitor.connection().unsafe().closeForcibly());
        waiting.clear();
        netty.fireChannelUnregistered();
    }
}
