package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.client.Failure.Kind;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.internal.text.Headers;
import dev.curfew.outbound.Reply;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** One request and its answer, within a fixed time. Everything here runs on the scope's event loop. */
final class Attempt {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final AbstractScope scope;
    private final DownstreamState peer;
    private final CallSettings settings;
    private final Transport transport;
    private final HttpCall call;
    private final RetryingCall.AttemptState state;
    private final Tracing.Span span;
    private final long startNanos = System.nanoTime();
    private @Nullable HttpClientRequest sent;
    private @Nullable ClientConnection connection;
    private @Nullable ScheduledFuture<?> timer;
    private @Nullable Throwable broken;
    private boolean answered;
    private boolean ended;

    Attempt(
            AbstractScope scope,
            DownstreamState peer,
            CallSettings settings,
            Transport transport,
            HttpCall call,
            RetryingCall.AttemptState state) {
        this.scope = scope;
        this.peer = peer;
        this.settings = settings;
        this.transport = transport;
        this.call = call;
        this.state = state;
        this.span = transport.span(scope, call).with(Tracing.BUDGET, state.timeMs);
        if (state.number > 1) {
            span.with("http.request.resend_count", state.number - 1L);
        }
    }

    void connect() {
        // The client's own timeout also takes the request out of the queue for a connection.
        long connectMs = Math.min(settings.connectMs(), millisLeft());
        Future.succeededFuture()
                .compose(now -> transport.connect(call, Math.max(1, connectMs)))
                .onSuccess(this::write)
                .onFailure(this::broke);
    }

    void abort() {
        if (connection != null && !ended && state.isWanted()) {
            peer.connections.lostRace();
        }
        end(null, null);
    }

    private void write(HttpClientRequest request) {
        long leftMs = millisLeft();
        request.exceptionHandler(unsent -> {});
        if (ended || !settings.policy().isWorthSending(leftMs) || !state.isWanted()) {
            end(null, Failure.of(Kind.NOT_SENT, true, "connect timeout"));
            request.reset(); // Nothing is written, so the connection goes back to the pool.
            return;
        }
        connection = ClientConnection.of(request);
        if (!peer.connections.mayUse(connection, request)) {
            connect();
            return;
        }
        sent = request;
        transport.onRedirect(request, this::redirected);
        if (settings.propagates()) {
            span.passOn(request.headers());
            scope.passOn(request.headers());
        }
        if (!HttpCall.isRead(call.method().name())) {
            scope.markBegun();
        }
        tellTimeout(request.exceptionHandler(this::broke), leftMs);
        request.response().onSuccess(this::read).onFailure(this::broke);
        var written = call.body() == null ? request.end() : request.end(call.body());
        if (!written.isComplete()) {
            allow(settings.writeMs(), "write timeout");
        }
        written.onSuccess(done -> {
            if (!request.response().isComplete()) {
                allow(CallSettings.NEVER, "attempt timeout");
            }
        });
        written.onFailure(this::broke);
    }

    private void tellTimeout(HttpClientRequest request, long leftMs) {
        if (settings.propagates() && state.timeMs != CallSettings.NEVER) {
            long ownMs = RestClientCall.ownTimeout(request.headers().get(Headers.TIMEOUT_NAME));
            request.putHeader(Headers.TIMEOUT_NAME, Long.toString(Math.min(ownMs, leftMs)));
        }
    }

    private void redirected(HttpClientRequest next) {
        if (ended) {
            next.reset();
            return;
        }
        sent = next;
        connection = ClientConnection.of(next);
        tellTimeout(next, millisLeft());
        transport.onRedirect(next, this::redirected);
    }

    private void read(HttpClientResponse response) {
        Buffer body = Buffer.buffer();
        answered = true;
        span.with("http.response.status_code", response.statusCode());
        allow(settings.readMs(), "read timeout");
        response.exceptionHandler(this::broke);
        response.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_REPLY_BYTES && !transport.isStock()) {
                end(null, Failure.of(Kind.REJECTED, false, "an answer over 4 MiB"));
            } else {
                body.appendBuffer(chunk);
                allow(settings.readMs(), "read timeout");
            }
        });
        response.endHandler(done -> {
            var reply = new Reply(response.statusCode(), response.headers(), body);
            boolean expected = isExpected(reply);
            end(reply, expected ? null : Failure.ofReply(reply, state.repeat));
        });
    }

    private boolean isExpected(Reply reply) {
        try {
            return call.expected().test(reply);
        } catch (RuntimeException unreadable) {
            return false;
        }
    }

    /** The one timer: the current step's own timeout, capped by the attempt's time. */
    private void allow(long stepMs, String cause) {
        if (timer != null) {
            timer.cancel(false);
        }
        if (!ended) {
            long leftMs = millisLeft();
            String reason = stepMs < leftMs ? cause : "attempt timeout";
            timer = scope.after(
                    MILLISECONDS.toNanos(Math.min(stepMs, leftMs)),
                    () -> end(null, Failure.of(Kind.UNKNOWN, true, reason)));
        }
    }

    private void broke(Throwable cause) {
        broken = ended ? broken : cause; // Our own abort breaks it too.
        end(null, Failure.ofTransport(cause, sent != null));
    }

    private void end(@Nullable Reply reply, @Nullable Failure failure) {
        if (ended) {
            return;
        }
        ended = true;
        if (timer != null) {
            timer.cancel(false);
        }
        // Many connections that died together are one failure, and say nothing of the next one.
        boolean known =
                connection != null && connection.uses.get() > 1 && !answered && peer.connections.isStale(connection);
        if (sent != null && connection != null && reply == null) {
            connection.abort(sent);
        }
        span.end(failure == null ? null : failure.cause());
        if (reply != null && failure == null) {
            state.succeeded(reply);
        } else if (failure != null) {
            if (state.failed(failure, reply, broken, known) && connection != null) {
                peer.connections.failed(connection, answered);
            } else if (connection != null && failure.kind() == Kind.OVERLOADED) {
                peer.connections.refused(connection);
            }
        }
    }

    private long millisLeft() {
        return state.timeMs - (System.nanoTime() - startNanos) / 1_000_000;
    }
}
