package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.problem.Problem;
import io.netty.channel.Channel;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Refuses, before routing and authentication, what the process has no time for. A refusal there costs a fraction of an
 * answer, and one from the connection queue nearly as much.
 */
final class Admission {
    private static final Problem NO_CPU = Budget.overloaded("cpu");
    private static final Problem BACKLOG = Budget.overloaded("backlog");

    private final Endpoints endpoints;
    private final Backlog backlog;

    private final ThreadLocal<Watch> loops = ThreadLocal.withInitial(Watch::new);

    /** Keeps one loop's timer going while requests come. */
    private static final class Watch {
        final LoopLag lag = new LoopLag(System.nanoTime());
        int idleBeats = Integer.MAX_VALUE;
    }

    Admission(Endpoints endpoints, Backlog backlog) {
        this.backlog = backlog;
        this.endpoints = endpoints;
    }

    /** Call it on the event loop, once for each request. See {@link LoopLag#arrive}. */
    long unreadNanos(RoutingContext request, long now) {
        Watch watch = loops.get();
        if (watch.idleBeats == Integer.MAX_VALUE) {
            watch.lag.restart(now);
            Channel server = SlowCallers.serverOf(request.request());
            if (server != null) {
                Door.put(server, endpoints.longestNanos());
            }
            keepBeating(SlowCallers.loopOf(request.request()), watch);
        }
        watch.idleBeats = 0;
        return watch.lag.arrive(now);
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
        long budgetNanos =
                MILLISECONDS.toNanos(Math.min(offerMs, endpoint.operation().limitMs()));
        LoopLag lag = loops.get().lag;
        Problem refusal = lag.refuses(unreadNanos, budgetNanos, now)
                ? NO_CPU
                : backlog.refuses(endpoint.operation(), lag.isUsuallyLate(), now) ? BACKLOG : null;
        if (refusal != null) {
            exchange.refuseAs(endpoint, refusal);
        }
        return refusal != null;
    }
}
