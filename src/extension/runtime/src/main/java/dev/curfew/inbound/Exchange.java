package dev.curfew.inbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.RequestIds;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Trace;
import dev.curfew.problem.Problem;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger.Level;
import org.jspecify.annotations.Nullable;

/** One request's scope. Expiry, a disconnect and the answer all end it here, and it is answered exactly once. */
final class Exchange extends Scope {
    private static final CharSequence REQUEST_ID = HttpHeaders.createOptimized(RequestIds.HEADER);
    private static final CharSequence REPLAYED = HttpHeaders.createOptimized("Idempotent-Replayed");

    /** The least time that a caller gets to finish sending and to read its answer. */
    private static final long LINGER_NANOS = 500_000_000;

    private final RoutingContext routing;
    private final FailureLog log;

    /** The one race, between a worker thread and the event loop. All other state here belongs to the loop. */
    private final AtomicReference<Writer> writer = new AtomicReference<>(Writer.NOBODY);

    private Endpoint endpoint;
    private @Nullable Problem problem;
    private @Nullable Throwable bug;
    private boolean ended;

    private enum Writer {
        NOBODY,
        RESOURCE,
        PROBLEM
    }

    Exchange(RoutingContext routing, Endpoint unrouted, long offerMs, Trace trace, FailureLog log) {
        super(
                ContextInternal.current(),
                unrouted.operation(),
                offerMs,
                RequestIds.accept(routing.request().getHeader(REQUEST_ID)),
                trace);
        this.routing = routing;
        this.endpoint = unrouted;
        this.log = log;
        routing.response().putHeader(REQUEST_ID, requestId());
    }

    /** Null for a request that has not passed the gate. */
    static @Nullable Exchange ofThisRequest() {
        return find() instanceof Exchange exchange ? exchange : null;
    }

    /** Starts the clock and sends the request on. One that is pipelined behind unread answers waits for its reader. */
    void begin() {
        HttpServerResponse response = routing.response();
        open(Stage.AUTHENTICATION);
        routing.addEndHandler(done -> execute(this::end));
        if (response.closed()) {
            end();
        } else if (Leftovers.isCongested(routing.request())) {
            Leftovers.whenFlushed(
                    routing.request(),
                    () -> execute(() -> {
                        if (!ended) {
                            routing.next();
                        }
                    }));
        } else {
            routing.next();
        }
    }

    void routeTo(Endpoint matched) {
        execute(() -> {
            endpoint = matched;
            narrow(matched.operation());
        });
    }

    /** Reserves the response for the resource's own answer. False if a problem has it. */
    boolean claim() {
        return writer.compareAndExchange(Writer.NOBODY, Writer.RESOURCE) != Writer.PROBLEM;
    }

    /** Runs the action on the event loop, and so after the problem has been sent. */
    void afterRefusal(Runnable action) {
        execute(action);
    }

    /** A claimed answer that is about to be written may go. One that is still streaming may not. */
    @Override
    protected void expired(Problem timeout) {
        if (writer.compareAndSet(Writer.NOBODY, Writer.PROBLEM)
                || routing.response().headWritten()) {
            send(timeout, null);
        }
        close(timeout);
    }

    /** Answers with a problem, unless it is too late for any answer. May be called from any thread. */
    void refuse(Problem reason, @Nullable Throwable cause) {
        if (writer.getAndSet(Writer.PROBLEM) != Writer.PROBLEM) {
            execute(() -> send(reason, cause));
        }
    }

    private void send(Problem reason, @Nullable Throwable cause) {
        HttpServerResponse response = routing.response();
        if (ended || response.ended()) {
            return;
        }
        seal(reason);
        problem = reason;
        bug = cause;
        if (response.headWritten()) {
            Leftovers.cutOff(routing.request());
        } else if (!response.closed()) {
            response.setStatusCode(reason.status()).putHeader(HttpHeaders.CONTENT_TYPE, Problem.MEDIA_TYPE);
            if (reason.retryAfterSeconds() > 0) {
                response.putHeader(HttpHeaders.RETRY_AFTER, Long.toString(reason.retryAfterSeconds()));
            }
            if (reason.status() == 401) {
                response.putHeader("WWW-Authenticate", "Bearer");
            }
            response.end(Buffer.buffer(withOutcome(reason).json().getBytes(UTF_8)), null);
        }
        end();
    }

    private Problem withOutcome(Problem reason) {
        Problem told = reason;
        if (reason.status() >= 500) {
            HttpMethod method = routing.request().method();
            if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
                told = told.with("outcome", wrote() ? "unknown" : "not-applied");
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
        boolean replayed = response.headers().contains(REPLAYED);
        endpoint.record(status, replayed, sent, budget().millis(), System.nanoTime() - startNanos());
        trace().end(operation().name(), budget().millis(), status >= 500 ? Integer.toString(status) : null);
        if (status >= 499) {
            Level level = bug != null ? Level.ERROR : status == 499 ? Level.INFO : Level.WARN;
            log.log(level, this, Integer.toString(status), () -> status + " " + describe(sent, status), bug);
        }
        if (status != 499 && Leftovers.mayRemain(routing.request())) {
            Leftovers.clear(
                    routing.request(),
                    check -> after(Math.max(deadlineNanos() - System.nanoTime(), LINGER_NANOS), check));
        }
        close(sent == null ? OVER : sent);
    }

    private static String describe(@Nullable Problem sent, int status) {
        if (sent == null) {
            return status == 499 ? "the caller hung up" : "from the endpoint";
        }
        return sent.code() + (sent.member("stage") instanceof String stage ? " in stage " + stage : "");
    }

    @Override
    public String caller() {
        if (routing.user() instanceof QuarkusHttpUser user
                && !user.getSecurityIdentity().isAnonymous()) {
            return user.getSecurityIdentity().getPrincipal().getName();
        }
        throw Errors.UNAUTHENTICATED;
    }

    @Override
    public String target() {
        var query = new TreeMap<String, List<String>>();
        if (routing.request().query() != null) {
            routing.queryParams().names().forEach(name -> query.put(name, routing.queryParam(name)));
        }
        var target = new StringBuilder();
        for (String segment : routing.normalizedPath().split("/", -1)) {
            if (!segment.isEmpty()) {
                // Decoded, except for what would let two different paths read the same.
                String text = URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
                target.append('/')
                        .append(text.replace("%", "%25").replace("/", "%2F").replace("?", "%3F"));
            }
        }
        return query.isEmpty() ? target.toString() : target + "?" + Json.encode(query);
    }
}
