package dev.curfew.internal.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.telemetry.Meters;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Promise;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Lets a server's new connections in a few at each turn of the event loops, the newest first.
 *
 * <p>A connection costs several cheap answers, and an HTTP/1 caller opens one whenever all of its others wait. Taken as
 * they come, they would delay the open ones, which would bring more of them, and nothing would be answered again.
 */
final class AcceptLimiter extends ChannelInboundHandlerAdapter {
    /** A few milliseconds of work. */
    private static final int AT_A_TIME = 48;

    /** So that one loop that is blocked cannot keep connections from the others. */
    private static final long LONGEST_ENTRY_MS = 100;

    /** Beyond this the oldest is dropped, as the kernel drops what overflows its own backlog. */
    private static final int MOST_WAITING = 10_000;

    private final ArrayDeque<Channel> waiting = new ArrayDeque<>();
    private final BooleanSupplier enforced;
    private int entering;

    /** While nothing is enforced, it lets everyone in at once. */
    AcceptLimiter(BooleanSupplier enforced) {
        this.enforced = enforced;
    }

    static void install(Channel server, Meters meters, BooleanSupplier enforced) {
        server.eventLoop().execute(() -> {
            if (server.isOpen() && server.pipeline().get(AcceptLimiter.class) == null) {
                var limiter = new AcceptLimiter(enforced);
                server.pipeline().addFirst(limiter);
                String port = String.valueOf(server.localAddress()).replaceFirst(".*:", "");
                meters.gauge("curfew.accept.waiting", limiter.waiting::size, "port", port);
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext netty, Object connection) {
        waiting.addLast((Channel) connection);
        if (waiting.size() > MOST_WAITING) {
            waiting.removeFirst().unsafe().closeForcibly();
        }
        letIn(netty);
    }

    private void letIn(ChannelHandlerContext netty) {
        while ((entering < AT_A_TIME || !enforced.getAsBoolean()) && !waiting.isEmpty()) {
            Channel connection = waiting.removeLast();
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
        waiting.forEach(connection -> connection.unsafe().closeForcibly());
        waiting.clear();
        netty.fireChannelUnregistered();
    }
}
