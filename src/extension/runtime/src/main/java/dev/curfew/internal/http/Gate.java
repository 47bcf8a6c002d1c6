package dev.curfew.internal.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Stage;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.overload.Admission;
import dev.curfew.internal.overload.EventLoopLag;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.problem.Problem;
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

    /** For a request that a test is going to cut. */
    private static final long TEST_BUDGET_MS = 60_000;

    private static final Problem SPENT = new Budget(0, true).exceeded(Stage.ARRIVAL);

    private final Endpoints endpoints;
    final Tracing tracing;
    final FailureLog log;

    final UnreadAnswers unread;

    final Admission admission = new Admission(System.nanoTime());
    final Map<Thread, EventLoopState> loops = new ConcurrentHashMap<>();

    final WorkerQueue workers;
    private final Meters meters;
    private final long marginMs;
    private volatile boolean servesGrpc;

    Gate(
            Endpoints endpoints,
            Tracing tracing,
            FailureLog log,
            DeadlineConfig settings,
            Meters meters,
            WorkerQueue workers) {
        this.meters = meters;
        this.workers = workers;
        meters.gauge(
                "curfew.event.loop.lag.seconds",
                () -> loops.values().stream()
                                .mapToLong(loop -> loop.lag.standingNanos())
                                .max()
                                .orElse(0)
                        / 1e9);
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
        if (HttpScope.ofThisRequest() != null) {
            routing.next(); // It has been rerouted.
            return;
        }
        if (servesGrpc && isGrpc(routing.request())) {
            Vertx.currentContext().putLocal(Gate.class, routing);
            routing.next();
            return;
        }
        EndpointTable table = endpoints.table();
        if (table.isOff) {
            new HttpScope(this, table, routing, Budget.NONE, System.nanoTime()).pass();
            return;
        }
        long offerMs = Budget.NONE;
        Problem refusal;
        try {
            offerMs = Budget.offer(TimeoutHeader.earliest(routing.request().headers()), marginMs);
            offerMs = Checkpoints.areWatched() ? Math.min(offerMs, TEST_BUDGET_MS) : offerMs;
            refusal = offerMs == 0 ? SPENT : null;
        } catch (Problem invalid) {
            refusal = invalid;
        }
        long now = System.nanoTime();
        Channel connection = SlowClients.connectionOf(routing.request());
        EventLoopState loop = table.anyIsEnforced && connection.eventLoop().inEventLoop()
                ? loopOf(connection, offerMs != Budget.NONE || table.anyHasLimit())
                : null;
        long unreadNanos = loop == null ? 0 : loop.unreadNanos(now);
        var scope = new HttpScope(this, table, routing, offerMs, now - unreadNanos);
        if (refusal != null && table.sureToReadHeader(routing)) {
            scope.refuse(refusal, null);
        } else if (loop == null || !sheds(scope, loop.lag, offerMs, now)) {
            scope.begin(loop, connection, refusal);
        }
    }

    /** Returns whether it has refused the request for load, which it does only to one that is sure to have a deadline. */
    private boolean sheds(HttpScope scope, EventLoopLag lag, long offerMs, long now) {
        Endpoint endpoint = admission.mayRefuse(lag, now) ? scope.sureOfDeadline() : null;
        if (endpoint == null) {
            return false;
        }
        Operation operation = endpoint.operation();
        Criticality criticality = operation.criticalityFor(scope.askedCriticality(), false);
        long budgetNanos = MILLISECONDS.toNanos(Math.min(offerMs, operation.limitMs()));
        Problem refusal = admission.refusal(operation.name(), criticality, budgetNanos, lag, now);
        if (refusal != null) {
            scope.refuseAs(endpoint, refusal);
        }
        return refusal != null;
    }

    /** A stop that has failed authentication, a filter or a reactive route is answered as any other. */
    void failed(RoutingContext routing) {
        HttpScope scope = HttpScope.ofThisRequest();
        Problem ours = scope == null || routing.failure() == null ? null : scope.explain(routing.failure());
        if (ours == null
                && scope != null
                && scope.isOperation()
                && routing.failure() instanceof Problem own
                && scope.mayAnswerWith(own)) {
            ours = own;
        }
        if (scope != null && ours != null) {
            scope.refuse(ours, null);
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

    private EventLoopState loopOf(Channel connection, boolean hasDeadlines) {
        EventLoopState known = loops.get(Thread.currentThread());
        EventLoopState loop = known != null
                ? known
                : loops.computeIfAbsent(Thread.currentThread(), first -> new EventLoopState(connection.eventLoop()));
        if (hasDeadlines) {
            loop.guard(connection, meters, () -> endpoints.table().anyIsEnforced);
        }
        return loop;
    }

    /**
     * Answers the request with a problem, unless it is too late for any answer. It may be called from any thread, and
     * for a request that has not reached the gate. A bug is logged with its exception.
     */
    public void refuse(RoutingContext routing, Problem problem, @Nullable Throwable bug) {
        HttpScope known = HttpScope.ofThisRequest();
        (known != null ? known : new HttpScope(this, endpoints.table(), routing, Budget.NONE, System.nanoTime()))
                .refuse(problem, bug);
        var rest = Arc.container().requestContext().isActive() ? CurrentRequestManager.get() : null;
        if (rest != null) {
            MethodHooks.skipTheRest(rest);
        }
    }
}
