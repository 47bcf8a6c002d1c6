package dev.curfew.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import dev.curfew.deadline.Stage;
import dev.curfew.internal.overload.Admission;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Hop;
import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.telemetry.OperationMeters;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.netty.channel.Channel;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.logging.Logger.Level;
import org.jspecify.annotations.Nullable;

/** One request's scope. Expiry, a disconnect and the answer all end it here, and it is answered exactly once. */
final class HttpScope extends AbstractScope {
    private static final CharSequence REQUEST_ID = HttpHeaders.createOptimized(Headers.REQUEST_ID);
    private static final CharSequence CRITICALITY = HttpHeaders.createOptimized(Headers.CRITICALITY);
    private static final CharSequence REPLAYED = HttpHeaders.createOptimized(Headers.REPLAYED);
    private static final CharSequence PROBLEM_TYPE = HttpHeaders.createOptimized(Problem.MEDIA_TYPE);
    private static final Pattern TRACE_PARENT =
            Pattern.compile("[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}[!-~]*");
    private static final Problem UNAUTHENTICATED = new Problem(401, "unauthenticated", "The caller must sign in.");

    /** The least time that a caller gets to finish sending and to read its answer. */
    private static final long LINGER_NANOS = 500_000_000;

    /** How far the request has come. Moving on is the one race, between a worker thread and the event loop. */
    private enum Progress {
        WAITING,
        INVOKED,
        ANSWERING,
        REFUSED
    }

    final EndpointTable table;
    private final Gate gate;
    private final RoutingContext routing;
    private final long offerMs;
    private final Tracing.Span span;

    private final AtomicReference<Progress> progress = new AtomicReference<>(Progress.WAITING);
    private volatile @Nullable Endpoint endpoint;
    private volatile @Nullable Route route;
    private volatile @Nullable Endpoint likely;
    private volatile boolean guessed;
    private volatile boolean invoked;

    /** Set before {@link #invoke} looks for a stop, so a stop that does not find it set knows that the method never runs. */
    private volatile boolean invoking;

    private volatile boolean ended;
    private boolean admitted;
    private @Nullable Problem badHeader;
    private @Nullable Set<HttpScope> lasting;
    private @Nullable Problem problem;
    private @Nullable Throwable bug;

    HttpScope(Gate gate, EndpointTable table, RoutingContext routing, long offerMs, long startNanos) {
        super(
                Vertx.currentContext(),
                table.unrouted.operation(),
                Budget.of(
                        table.anyIsEnforced ? offerMs : Budget.NONE,
                        table.unrouted.operation().limitMs()),
                Headers.requestId(routing.request().getHeader(REQUEST_ID)),
                startNanos);
        this.gate = gate;
        this.table = table;
        this.routing = routing;
        this.offerMs = offerMs;
        this.span = gate.tracing.current();
    }

    /** Null for a request that has not passed the gate. */
    static @Nullable HttpScope ofThisRequest() {
        return find() instanceof HttpScope scope ? scope : null;
    }

    /**
     * Opens the scope and sends the request on. One that is pipelined behind unread answers waits for its reader.
     *
     * @param refusal what its timeout header earns it, unless its endpoint turns out to have no deadline
     */
    void begin(@Nullable EventLoopState home, Channel connection, @Nullable Problem refusal) {
        if (home != null) {
            postponeTimer();
            home.arrived(this);
            if (hasDeadline() || table.anyHasLimit()) {
                SlowClients.spareOtherStreams(routing.request());
            }
        }
        admitted = true;
        badHeader = refusal;
        open(Stage.AUTHENTICATION);
        routing.addEndHandler(done -> execute(this::end));
        if (routing.response().closed()) {
            end();
        }
        if (!connection.isWritable() && isStoppable()) {
            SlowClients.whenFlushed(
                    routing.request(),
                    () -> execute(() -> {
                        if (!ended) {
                            routing.next();
                        }
                    }));
        } else if (!ended || !isStoppable()) {
            routing.next();
        }
    }

    /** While Curfew is off, the scope is there only for keys and for Curfew's own clients. */
    void pass() {
        attach();
        routing.next();
    }

    /** Its loop's first beat since it came has passed. From now on it has a timer, and {@link #enlist}s in the set. */
    void outlast(Set<HttpScope> running) {
        if (!ended || isStoppable()) {
            startTimer();
        }
        if (!ended) {
            lasting = running;
            enlist();
        }
    }

    /** Only an endpoint's request is sure to end, and so to leave the set again. A WebSocket's is not. */
    private void enlist() {
        if (lasting != null && !ended && endpoint != null && hasDeadline()) {
            lasting.add(this);
        }
    }

    /** Narrows the budget to the endpoint's limit. */
    void routeTo(EndpointMetadata declared) {
        Endpoint matched = table.of(declared);
        endpoint = matched;
        route = routing.currentRoute();
        if (invoking) {
            invoking = false;
            lifecycle().anotherMethodFollows();
        }
        Operation known = matched.operation();
        narrow(
                known,
                matched.hasDeadline(offerMs) ? Budget.of(offerMs, known.limitMs()) : new Budget(Budget.NONE, false));
        span.with("curfew.operation", known.name());
        if (hasDeadline()) {
            span.with(Tracing.BUDGET, budget().millis());
            execute(this::enlist);
        }
        boolean observed = known.mode() == Mode.OBSERVE && !declared.noDeadline;
        if (observed && badHeader != null && offerMs != 0) {
            matched.meters().recordWouldRefuse();
        } else if (observed && (offerMs == 0 || matched.hasDeadlineIfEnforced(offerMs))) {
            observe(matched.meters(), Math.min(offerMs, known.enforcedLimitMs()));
            if (ended) {
                endObservation(!declared.outlastsHangUp);
            }
        }
        if (ended && hasDeadline() && !matched.declared().outlastsHangUp) {
            stop(Stops.CALLER_GONE);
        }
        if (badHeader != null && matched.readsHeader()) {
            throw badHeader;
        }
    }

    /** Whether it is still with the Vert.x route that has given it its endpoint. */
    boolean isAtItsRoute() {
        return route != null && route.equals(routing.currentRoute());
    }

    /** Whether that is so, and the endpoint is this one. */
    boolean isAt(EndpointMetadata declared) {
        Endpoint matched = endpoint;
        return isAtItsRoute() && matched != null && matched.declared().equals(declared);
    }

    /** A reactive route has passed it on. Unless another endpoint has taken it, it is no operation any more. */
    void leave(EndpointMetadata declared) {
        Endpoint matched = endpoint;
        if (matched != null && matched.declared().equals(declared) && !ended) {
            execute(() -> {
                if (lasting != null) {
                    lasting.remove(this);
                }
            });
            endpoint = null;
            narrow(table.unrouted.operation(), new Budget(Budget.NONE, false));
        }
    }

    boolean isRead() {
        return Endpoint.isRead(routing.request().method().name());
    }

    /** Throws unless the endpoint's method may run. Once a problem has said that it never ran, it never does. */
    void invoke() {
        invoking = true;
        check();
        if (progress.compareAndExchange(Progress.WAITING, Progress.INVOKED) == Progress.REFUSED) {
            throw Stops.CALLER_GONE;
        }
        invoked = true;
        lifecycle().methodBegins();
    }

    /** Cancels the future after a hang-up, but not at once as Quarkus would. At a deadline it is left alone, since others may be waiting for it. */
    void cancelAfterHangUp(CompletableFuture<?> result) {
        lifecycle().budget().listen(reason -> {
            if (reason.code().equals(Stops.CALLER_GONE.code())) {
                lifecycle().when(Lifecycle.Due.CANCEL, () -> result.cancel(true));
            }
        });
    }

    /** Reserves the response for the application's own answer. False if a problem has it. */
    boolean claim() {
        return progress.updateAndGet(now -> now == Progress.REFUSED ? now : Progress.ANSWERING) == Progress.ANSWERING;
    }

    /** A claimed answer that is about to be written may go. One that is still streaming may not. */
    @Override
    protected void expired(Problem timeout) {
        Progress before = progress.getAndUpdate(now -> now == Progress.ANSWERING ? now : Progress.REFUSED);
        if (before == Progress.WAITING
                || before == Progress.INVOKED
                || routing.response().headWritten()) {
            send(timeout, null, before);
        }
        stopWork(timeout);
    }

    void refuse(Problem reason, @Nullable Throwable cause) {
        Progress before = progress.getAndSet(Progress.REFUSED);
        if (before != Progress.REFUSED) {
            execute(() -> send(reason, cause, before));
        }
    }

    /** Before routing, for a request whose endpoint can be told from its path. */
    void refuseAs(Endpoint guess, Problem reason) {
        endpoint = guess;
        narrow(guess.operation(), budget());
        refuse(reason, null);
    }

    private void send(Problem reason, @Nullable Throwable cause, Progress before) {
        HttpServerResponse response = routing.response();
        if (ended || response.ended()) {
            return;
        }
        problem = reason;
        bug = cause;
        if (reason.member("stage") instanceof String stage) {
            span.with("curfew.stage", stage).with(Tracing.BUDGET, budget().millis());
        }
        if (response.headWritten()) {
            SlowClients.cutOff(routing.request());
        } else if (!response.closed()) {
            response.setStatusCode(reason.status())
                    .putHeader(HttpHeaders.CONTENT_TYPE, PROBLEM_TYPE)
                    .putHeader(REQUEST_ID, requestId());
            if (reason.retryAfterSeconds() > 0) {
                response.putHeader(HttpHeaders.RETRY_AFTER, Long.toString(reason.retryAfterSeconds()));
            }
            if (reason.status() == 401 && !response.headers().contains("WWW-Authenticate")) {
                response.putHeader("WWW-Authenticate", "Bearer");
            }
            boolean head = routing.request().method().equals(HttpMethod.HEAD);
            response.end(
                    head
                            ? Buffer.buffer()
                            : Buffer.buffer(withOutcome(reason, before).json().getBytes(UTF_8)),
                    null);
        }
        end();
    }

    private Problem withOutcome(Problem reason, Progress before) {
        Problem told = reason;
        if (reason.status() >= 500) {
            if (reason.code().equals(Budget.EXCEEDED) && operation().trustsCallers()) {
                told = told.with("path", Hop.json(gate.log.paths.of(this, reason)));
            }
            if (!isRead()) {
                told = told.with("outcome", invoked || before == Progress.INVOKED ? "unknown" : "not-applied");
            }
            for (Map.Entry<String, Object> note : notes().entrySet()) {
                told = told.with(note.getKey(), note.getValue());
            }
        }
        return told;
    }

    private void end() {
        if (ended) {
            return;
        }
        ended = true;
        HttpServerResponse response = routing.response();
        Problem sent = problem;
        int status = sent != null ? sent.status() : response.ended() ? response.getStatusCode() : 499;
        Endpoint matched = endpoint;
        OperationMeters meters = (matched == null ? table.unrouted : matched).meters();
        if (lasting != null) {
            lasting.remove(this);
        }

        if (!table.isOff && operation().mode() != Mode.OFF) {
            meters.recordRequest(status, response.headers().contains(REPLAYED), sent, System.nanoTime() - startNanos());
        }
        endObservation(status == 499 && matched != null && !matched.declared().outlastsHangUp);
        if (hasDeadline()) {
            meters.recordBudget(budget().millis());
        }
        if (sent != null && Admission.gave(sent)) {
            gate.log.logRefusal(this, sent);
        } else if (status >= 499 && (sent != null || isStoppable())) {
            Level level = bug != null ? Level.ERROR : status == 499 ? Level.INFO : Level.WARN;
            gate.log.logEnd(
                    level,
                    this,
                    Integer.toString(status),
                    status == 499 ? Stops.CALLER_GONE : sent,
                    () -> status + " " + describe(sent, status),
                    bug);
        }
        boolean timed = matched != null && hasDeadline();
        if (status != 499 && (sent != null || timed) && SlowClients.mayRemain(routing.request())) {
            long leftNanos = budget().millis() == Budget.NONE ? 0 : deadlineNanos() - System.nanoTime();
            SlowClients.clear(routing.request(), gate.unread, check -> after(Math.max(leftNanos, LINGER_NANOS), check));
        }
        if (!admitted) {
            disarm();
        } else if (!isStoppable()) {
            finish();
        } else if (sent != null && (Stops.isStopOrOverload(sent) || sent.equals(GracefulShutdown.SHUTTING_DOWN))) {
            stopWork(sent);
        } else if (status != 499) {
            finish();
        } else if (matched == null || !matched.declared().outlastsHangUp) {
            stopWork(Stops.CALLER_GONE);
        }
    }

    private void stopWork(Problem reason) {
        stop(reason);
        if (!invoking) {
            lifecycle().methodEnded();
        }
    }

    private static String describe(@Nullable Problem sent, int status) {
        return sent != null ? sent.summary() : status == 499 ? "the caller hung up" : "from the endpoint";
    }

    @Override
    public boolean isStoppable() {
        Endpoint matched = endpoint;
        return matched != null ? matched.hasDeadline(offerMs) : sureOfDeadline() != null;
    }

    /** See {@link EndpointTable#sureOfDeadline}. */
    @Nullable
    Endpoint sureOfDeadline() {
        if (!guessed) {
            likely = table.sureOfDeadline(routing, offerMs);
            guessed = true;
        }
        return likely;
    }

    @Override
    protected @Nullable Criticality askedCriticality() {
        MultiMap headers = routing.request().headers();
        return headers.contains(CRITICALITY) ? Headers.criticality(headers.getAll(CRITICALITY)) : null;
    }

    @Override
    public void reportBacklog(long waitNanos) {
        gate.admission.reportBacklog(operation().name(), criticality(), waitNanos, System.nanoTime());
    }

    /** Null once its method has been called. */
    @Nullable
    WorkerQueue workersToWaitFor() {
        return invoking || endpoint == null ? null : gate.workers;
    }

    @Override
    public boolean isOperation() {
        return endpoint != null || isStoppable();
    }

    /** Quarkus cancels an endpoint's {@code Uni} when its caller leaves, which must not stop what a caller may not. */
    @Override
    protected boolean obeysCancel() {
        return isStoppable() || !routing.response().closed();
    }

    @Override
    public @Nullable String owner() {
        return routing.user() instanceof QuarkusHttpUser user
                        && !user.getSecurityIdentity().isAnonymous()
                ? user.getSecurityIdentity().getPrincipal().getName()
                : null;
    }

    /** Quarkus OIDC sets the attribute, also for its default tenant. */
    @Override
    public @Nullable String tenant() {
        Object id = routing.user() instanceof QuarkusHttpUser user
                ? user.getSecurityIdentity().getAttribute("tenant-id")
                : null;
        return id == null || id.equals("Default") ? null : id.toString();
    }

    @Override
    public Uni<?> signIn() {
        Uni<?> deferred = owner() != null ? null : routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY);
        return deferred != null ? deferred : super.signIn();
    }

    @Override
    public String caller() {
        String name = owner();
        if (name == null) {
            throw UNAUTHENTICATED;
        }
        return name;
    }

    @Override
    public String target() {
        return RequestTarget.of(routing);
    }

    @Override
    public Tracing.Span span() {
        return gate.tracing.current();
    }

    /** The caller's place in its trace is passed on even if this service records none. */
    @Override
    public void passOn(MultiMap headers) {
        super.passOn(headers);
        if (!headers.contains("traceparent") && callersTrace() != null) {
            headers.set("traceparent", routing.request().getHeader("traceparent"));
            headers.set("tracestate", routing.request().headers().getAll("tracestate"));
        }
    }

    @Override
    protected @Nullable String traceId() {
        String own = span.traceId();
        return own != null ? own : callersTrace();
    }

    private @Nullable String callersTrace() {
        Matcher parent = TRACE_PARENT.matcher(String.valueOf(routing.request().getHeader("traceparent")));
        return parent.matches() ? parent.group(1) : null;
    }
}
