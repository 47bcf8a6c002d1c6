package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ServerChannel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** What the gate knows of one event loop. All of it belongs to that loop. */
final class Loop {
    private static final int IDLE = Integer.MAX_VALUE;

    final LoopLag lag = new LoopLag(System.nanoTime());

    /** The requests that have come since the last beat. Most end before the next, and need nothing more. */
    private final List<Exchange> recent = new ArrayList<>();

    private final Set<Exchange> lasting = new HashSet<>();

    final ScheduledExecutorService executor;
    private int deferred;
    private int idleBeats = IDLE;
    private @Nullable Channel serverWithDoor;

    Loop(ScheduledExecutorService executor) {
        this.executor = executor;
    }

    /** Call it once for each request. See {@link LoopLag#arrive}. */
    long unreadNanos(Channel connection, long now) {
        if (idleBeats == IDLE) {
            lag.restart(now);
            keepBeating();
        }
        idleBeats = 0;
        long atDoor = Door.takeWaitNanos(connection);
        long unread = lag.arrive(now);
        return unread > 0 ? unread + atDoor : 0;
    }

    /** Runs the step once the loop has read all its sockets. */
    void defer(Runnable step) {
        deferred++;
        executor.execute(() -> {
            deferred--;
            step.run();
        });
    }

    int deferred() {
        return deferred;
    }

    /** For a request that goes on, after {@link #unreadNanos}. */
    void arrived(Exchange exchange) {
        recent.add(exchange);
    }

    /** The requests that have reached their endpoint under a deadline, and have not ended. */
    List<Exchange> running() {
        sortOutRecent();
        return List.copyOf(lasting);
    }

    private void sortOutRecent() {
        recent.forEach(exchange -> exchange.outlast(lasting));
        recent.clear();
    }

    /** Gives the connection's server its {@link Door}. */
    void guard(Channel connection) {
        if (connection.parent() instanceof ServerChannel server && !server.equals(serverWithDoor)) {
            serverWithDoor = server;
            Door.put(server);
        }
    }

    /** The timer runs only while requests come. */
    private void keepBeating() {
        executor.schedule(
                () -> {
                    lag.beat(System.nanoTime());
                    sortOutRecent();
                    if (++idleBeats < 10) {
                        keepBeating();
                    } else {
                        idleBeats = IDLE;
                    }
                },
                LoopLag.BEAT_NANOS,
                NANOSECONDS);
    }
}
