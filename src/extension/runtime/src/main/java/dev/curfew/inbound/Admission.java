package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.problem.Problem;
import io.netty.channel.Channel;
import io.netty.channel.ServerChannel;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Refuses, before routing and authentication, what the process has no time for. A refusal there costs a fraction of an
 * answer, and one from the connection queue nearly as much.
 */
final class Admission {
    private static final Problem NO_CPU = Budget.overloaded("cpu");
    private static final Problem BACKLOG = Budget.overloaded("backlog");

    final Backlog backlog = new Backlog();

    private final Endpoints endpoints;
    private final ThreadLocal<Watch> loops = ThreadLocal.withInitial(Watch::new);

    /** Keeps one loop's timer going while requests come. */
    private static final class Watch {
        final LoopLag lag = new LoopLag(System.nanoTime());
        int idleBeats = Integer.MAX_VALUE;

        @Nullable
        Channel serverWithDoor;
    }

    Admission(Endpoints endpoints) {
        this.endpoints = endpoints;
    }

    /** Call it on the event loop, once for each request. See {@link LoopLag#arrive}. */
    long unreadNanos(RoutingContext request, long offerMs, long now) {
        Watch watch = loops.get();
        Channel connection = SlowCallers.connectionOf(request.request());
        if (watch.idleBeats == Integer.MAX_VALUE) {
            watch.lag.restart(now);
            keepBeating(connection.eventLoop(), watch);
        }
        watch.idleBeats = 0;
        if (connection.parent() instanceof ServerChannel server
                && !server.equals(watch.serverWithDoor)
                && (offerMs != Budget.NONE || endpoints.anyHasLimit())) {
            watch.serverWithDoor = server;
            Door.put(server);
        }
        long atDoor = Door.takeWaitNanos(connection);
        long unread = watch.lag.arrive(now);
        return unread > 0 ? unread + atDoor : 0;
    }

    private static void keepBeating(ScheduledExecutorService loop, Watch watch) {
        loop.schedule(
                () -> {
                    watch.lag.beat(System.nanoTime());
                    if (++watch.idleBeats < 10) {
                        keepBeating(loop, watch);
                    } else {
                        watch.idleBeats = Integer.MAX_VALUE;
                    }
                },
                LoopLag.BEAT_NANOS,
                NANOSECONDS);
    }

    /** Returns whether it has refused the request, which it does only to one that is sure to have a deadline. */
    boolean refuses(Exchange exchange, long offerMs, long unreadNanos, long now) {
        Endpoint endpoint = unreadNanos > 0 || backlog.mayRefuse(now) ? exchange.sureOfDeadline() : null;
        if (endpoint == null) {
            return false;
        }
        long budgetMs = Math.min(offerMs, endpoint.operation().limitMs());
        LoopLag lag = loops.get().lag;
        Problem refusal = lag.refuses(unreadNanos, MILLISECONDS.toNanos(budgetMs), now)
                ? NO_CPU
                : backlog.refuses(endpoint.operation(), budgetMs, lag.isUsuallyLate(), now) ? BACKLOG : null;
        if (refusal != null) {
            exchange.refuseAs(endpoint, refusal);
        }
        return refusal != null;
    }
}
