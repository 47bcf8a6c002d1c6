package dev.curfew.outbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.outbound.Failure.Kind;
import dev.curfew.telemetry.Tracing;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** One request and its answer, within a fixed time. Everything here runs on the scope's event loop. */
final class Attempt {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final Scope scope;
    private final Peer peer;
    private final Transport transport;
    private final Call call;
    private final Delivery.Turn turn;
    private final Tracing.Span span;
    private final long startNanos = System.nanoTime();
    private @Nullable HttpClientRequest sent;
    private @Nullable Link link;
    private @Nullable ScheduledFuture<?> timer;
    private boolean answered;
    private boolean ended;

    Attempt(Scope scope, Peer peer, Transport transport, Call call, Delivery.Turn turn) {
        this.scope = scope;
        this.peer = peer;
        this.transport = transport;
        this.call = call;
        this.turn = turn;
        this.span = transport.span(scope, call).with(Tracing.BUDGET, turn.timeMs);
    }

    void connect() {
        // The client's own timeout also takes the request out of the queue for a connection.
        long connectMs = Math.min(peer.settings.connectTimeout().toMillis(), millisLeft());
        Future.succeededFuture()
                .compose(now -> transport.connect(call, Math.max(1, connectMs)))
                .onSuccess(this::write)
                .onFailure(this::broke);
    }

    void abort() {
        if (link != null && !ended && turn.isWanted()) {
            peer.links.lostRace();
        }
        end(null, null);
    }

    private void write(HttpClientRequest request) {
        long leftMs = millisLeft();
        request.exceptionHandler(unsent -> {});
        if (ended || !peer.policy.isWorthSending(leftMs) || !turn.isWanted()) {
            end(null, Failure.of(Kind.NOT_SENT, true, "connect timeout"));
            request.reset(); // Nothing is written, so the connection goes back to the pool.
            return;
        }
        link = Link.of(request);
        if (!peer.links.mayUse(link, request)) {
            connect();
            return;
        }
        sent = request;
        transport.onRedirect(request, this::redirected);
        span.passOn(request.headers());
        scope.passOn(request.headers());
        request.exceptionHandler(this::broke).putHeader(Headers.TIMEOUT_NAME, Long.toString(leftMs));
        request.response().onSuccess(this::read).onFailure(this::broke);
        var written = call.body == null ? request.end() : request.end(call.body);
        if (!written.isComplete()) {
            allow(peer.settings.writeTimeout(), "write timeout");
        }
        written.onSuccess(done -> {
            if (!request.response().isComplete()) {
                allow(peer.settings.attemptTimeout(), "attempt timeout");
            }
        });
        written.onFailure(this::broke);
    }

    private void redirected(HttpClientRequest next) {
        if (ended) {
            next.reset();
            return;
        }
        sent = next;
        link = Link.of(next);
        next.putHeader(Headers.TIMEOUT_NAME, Long.toString(millisLeft()));
        transport.onRedirect(next, this::redirected);
    }

    private void read(HttpClientResponse response) {
        Buffer body = Buffer.buffer();
        answered = true;
        span.with("http.response.status_code", response.statusCode());
        allow(peer.settings.readTimeout(), "read timeout");
        response.exceptionHandler(this::broke);
        response.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_REPLY_BYTES && !transport.isStock()) {
                end(null, Failure.of(Kind.REJECTED, false, "an answer over 4 MiB"));
            } else {
                body.appendBuffer(chunk);
                allow(peer.settings.readTimeout(), "read timeout");
            }
        });
        response.endHandler(done -> {
            var reply = new Reply(response.statusCode(), response.headers(), body);
            boolean expected = isExpected(reply);
            end(reply, expected ? null : Failure.ofReply(reply, turn.repeat));
        });
    }

    private boolean isExpected(Reply reply) {
        try {
            return call.expected.test(reply);
        } catch (RuntimeException unreadable) {
            return false;
        }
    }

    /** The one timer: the current step's own timeout, capped by the attempt's time. */
    private void allow(Duration step, String cause) {
        if (timer != null) {
            timer.cancel(false);
        }
        if (!ended) {
            long leftMs = millisLeft();
            String reason = step.toMillis() < leftMs ? cause : "attempt timeout";
            timer = scope.after(
                    MILLISECONDS.toNanos(Math.min(step.toMillis(), leftMs)),
                    () -> end(null, Failure.of(Kind.UNKNOWN, true, reason)));
        }
    }

    private void broke(Throwable cause) {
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
        boolean known = link != null && link.uses.get() > 1 && !answered && peer.links.isStale(link);
        if (sent != null && link != null && reply == null) {
            link.abort(sent);
        }
        span.end(failure == null ? null : failure.cause());
        if (reply != null && failure == null) {
            turn.succeeded(reply);
        } else if (failure != null) {
            if (turn.failed(failure, reply, known) && link != null) {
                peer.links.failed(link, answered);
            } else if (link != null && failure.kind() == Kind.OVERLOADED) {
                peer.links.refused(link);
            }
        }
    }

    private long millisLeft() {
        return turn.timeMs - (System.nanoTime() - startNanos) / 1_000_000;
    }
}
