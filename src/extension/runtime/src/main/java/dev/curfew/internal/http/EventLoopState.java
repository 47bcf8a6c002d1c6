package dev.curfew.internal.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.internal.overload.EventLoopLag;
import dev.curfew.internal.telemetry.Meters;
import io.netty.channel.Channel;
import io.netty.channel.ServerChannel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the gate knows of one event loop. All of it belongs to that loop. */
final class EventLoopState {
    private static final int IDLE = Integer.MAX_VALUE;

    final EventLoopLag lag = new EventLoopLag();

    /** The requests that have come since the last beat. Most end before the next, and need nothing more. */
    private final List<HttpScope> recent = new ArrayList<>();

    private final Set<HttpScope> lasting = new HashSet<>();

    final ScheduledExecutorService executor;
    private int idleBeats = IDLE;
    private @Nullable Channel limitedServer;

    EventLoopState(ScheduledExecutorService executor) {
        this.executor = executor;
    }

    /** Call it once for each request. See {@link EventLoopLag#unreadNanos}. */
    long unreadNanos(long now) {
        if (idleBeats == IDLE) {
            lag.start(now);
            keepBeating();
        }
        idleBeats = 0;
        return lag.unreadNanos(now);
    }

    /** For a request that goes on, after {@link #unreadNanos}. */
    void arrived(HttpScope scope) {
        recent.add(scope);
    }

    /** The requests that have reached their endpoint under a deadline, and have not ended. */
    List<HttpScope> running() {
        sortOutRecent();
        return List.copyOf(lasting);
    }

    private void sortOutRecent() {
        recent.forEach(scope -> scope.outlast(lasting));
        recent.clear();
    }

    /** Gives the connection's server its {@link AcceptLimiter}. */
    void guard(Channel connection, Meters meters, BooleanSupplier enforced) {
        if (connection.parent() instanceof ServerChannel server && !server.equals(limitedServer)) {
            limitedServer = server;
            AcceptLimiter.install(server, meters, enforced);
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
                EventLoopLag.BEAT_NANOS,
                NANOSECONDS);
    }
}
