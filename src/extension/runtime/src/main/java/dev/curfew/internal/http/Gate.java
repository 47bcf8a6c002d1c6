package dev.curfew.inbound;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import dev.curfew.telemetry.Tracing;
import io.netty.channel.Channel;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.configuration.MemorySize;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jspecify.annotations.Nullable;

/** Refuses a spent budget, and gives every other request its scope. It stands behind CORS and ahead of authentication. */
@Singleton
public final class Gate {
    public static final int PRIORITY = 250;

    private static final Problem SPENT = new Budget(0, true).exceeded(Stage.ARRIVAL);

    final Endpoints endpoints;
    final Tracing tracing;
    final FailureLog log;

    final UnreadAnswers unread;

    final Admission admission = new Admission();
    final Map<Thread, Loop> loops = new ConcurrentHashMap<>();

    private final long marginMs;
    private volatile boolean servesGrpc;

    Gate(Endpoints endpoints, Tracing tracing, FailureLog log, DeadlineSettings settings) {
        this.endpoints = endpoints;
        this.tracing = tracing;
        this.log = log;

        this.unread = new UnreadAnswers(
                settings.maxUnreadAnswers().map(MemorySize::asLongValue).orElse(Long.MAX_VALUE));
        this.marginMs = settings.safetyMargin().toMillis();
    }

    /** For gRPC on the main server: a call passes untouched, and leaves its request in its context under this class. */
    public void leaveGrpcAlone() {
        servesGrpc = true;
    }

    void admit(RoutingContext routing) {
        if (Exchange.ofThisRequest() != null) {
            routing.next(); // It has been rerouted.
            return;
        }
        if (servesGrpc && isGrpc(routing.request())) {
            Vertx.currentContext().putLocal(Gate.class, routing);
            routing.next();
            return;
        }
        long offerMs = Budget.NONE;
        Problem refusal;
        try {
            offerMs = Budget.offer(TimeoutHeader.earliest(routing.request().headers()), marginMs);
            refusal = offerMs == 0 ? SPENT : null;
        } catch (Problem invalid) {
            refusal = invalid;
        }
        long now = System.nanoTime();
        Channel connection = SlowCallers.connectionOf(routing.request());
        Loop loop = connection.eventLoop().inEventLoop() ? loopOf(connection, offerMs) : null;
        long unreadNanos = loop == null ? 0 : loop.unreadNanos(connection, now);
        var exchange = new Exchange(this, routing, offerMs, now - unreadNanos);
        if (refusal != null && endpoints.sureToReadHeader(routing)) {
            exchange.refuse(refusal, null);
        } else if (loop == null) {
            exchange.begin(null, connection, refusal);
        } else {
            Problem badHeader = refusal;
            admission.decide(
                    exchange, loop, offerMs, unreadNanos, now, () -> exchange.begin(loop, connection, badHeader));
        }
    }

    /** A stop that has failed authentication, or a filter before Quarkus REST, is answered as any other. */
    void failed(RoutingContext routing) {
        Exchange exchange = Exchange.ofThisRequest();
        Problem ours = exchange == null || routing.failure() == null ? null : exchange.explain(routing.failure());
        if (exchange != null && ours != null) {
            exchange.refuse(ours, null);
        } else {
            routing.next();
        }
    }

    /** As Quarkus decides it. Anything else goes on to Quarkus REST, whatever it calls itself. */
    private static boolean isGrpc(HttpServerRequest request) {
        String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
        return request.version() == HttpVersion.HTTP_2
                && type != null
                && type.toLowerCase(Locale.ROOT).startsWith("application/grpc");
    }

    private Loop loopOf(Channel connection, long offerMs) {
        Loop known = loops.get(Thread.currentThread());
        Loop loop = known != null
                ? known
                : loops.computeIfAbsent(Thread.currentThread(), first -> new Loop(connection.eventLoop()));
        if (offerMs != Budget.NONE || endpoints.anyHasLimit()) {
            loop.guard(connection);
        }
        return loop;
    }

    /**
     * Answers the request with a problem, unless it is too late for any answer. It may be called from any thread, and
     * for a request that has not reached the gate. A bug is logged with its exception.
     */
    public void refuse(RoutingContext routing, Problem problem, @Nullable Throwable bug) {
        Exchange known = Exchange.ofThisRequest();
        (known != null ? known : new Exchange(this, routing, Budget.NONE, System.nanoTime())).refuse(problem, bug);
        var rest = Arc.container().requestContext().isActive() ? CurrentRequestManager.get() : null;
        if (rest != null) {
            MethodHooks.skipTheRest(rest);
        }
    }
}
