package dev.curfew.outbound;

import dev.curfew.outbound.Failure.Kind;
import io.netty.channel.ConnectTimeoutException;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.impl.ContextInternal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One request and its answer, within a fixed time. Everything here runs on the scope's event loop. */
final class Attempt {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    /** What an attempt needs from the call that it belongs to. */
    interface Owner {
        /** Adds the scope's headers, and returns false if the scope has ended. */
        boolean prepare(MultiMap headers);

        Future<?> after(long millis, Runnable action);

        /** Called once: with an expected reply, with a failure, or with neither after an abort. */
        void ended(@Nullable Reply reply, @Nullable Failure failure);
    }

    private final Downstream to;
    private final Call call;
    private final Owner owner;
    private final long dueNanos;
    private @Nullable HttpClientRequest sent;
    private @Nullable Future<?> timer;
    private boolean ended;

    Attempt(Downstream to, Call call, long timeMs, Owner owner) {
        this.to = to;
        this.call = call;
        this.owner = owner;
        this.dueNanos = System.nanoTime() + timeMs * 1_000_000;
    }

    void start(ContextInternal context) {
        // The client's own timeout also takes the request out of the queue for a connection.
        long connectMs = Math.min(to.route.settings.connectTimeout().toMillis(), millisLeft());
        io.vertx.core.Future.succeededFuture()
                .compose(now -> to.route.connect(context, call, Math.max(1, connectMs)))
                .onSuccess(this::write)
                .onFailure(this::broke);
    }

    void abort() {
        end(null, null);
    }

    private void write(HttpClientRequest request) {
        request.exceptionHandler(this::broke);
        long leftMs = millisLeft();
        if (ended || !to.policy.isWorthSending(leftMs) || !owner.prepare(request.headers())) {
            end(null, Failure.of(Kind.NOT_SENT, true, "connect timeout"));
            request.reset(); // Nothing is written, so the connection goes back to the pool.
            return;
        }
        sent = request;
        request.putHeader("X-Request-Timeout-Ms", Long.toString(leftMs));
        request.response().onSuccess(this::read).onFailure(this::broke);
        var written = call.body == null ? request.end() : request.end(call.body);
        if (!written.isComplete()) {
            allow(to.route.settings.writeTimeout(), "write timeout");
        }
        written.onSuccess(done -> {
            if (!request.response().isComplete()) {
                allow(to.route.settings.attemptTimeout(), "attempt timeout");
            }
        });
        written.onFailure(this::broke);
    }

    private void read(HttpClientResponse response) {
        Buffer body = Buffer.buffer();
        allow(to.route.settings.readTimeout(), "read timeout");
        response.exceptionHandler(this::broke);
        response.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_REPLY_BYTES) {
                end(null, Failure.of(Kind.REJECTED, false, "an answer over 4 MiB"));
            } else {
                body.appendBuffer(chunk);
                allow(to.route.settings.readTimeout(), "read timeout");
            }
        });
        response.endHandler(done -> {
            sent = null; // The connection may already have its next user.
            judge(new Reply(response.statusCode(), response.headers(), body));
        });
    }

    private void judge(Reply reply) {
        try {
            if (call.expected.test(reply)) {
                end(reply, null);
                return;
            }
        } catch (RuntimeException unreadable) {
            // A reply that the predicate cannot even read is not an expected one.
        }
        long retryAfterMs = RetryAfter.millis(reply.headers().get("Retry-After"), Instant.now());
        end(null, Failure.ofStatus(reply.status(), reply.is(503, "overloaded"), retryAfterMs));
    }

    /** The one timer: the current step's own timeout, capped by the attempt's time. */
    private void allow(Duration step, String cause) {
        if (timer != null) {
            timer.cancel(false);
        }
        if (!ended) {
            long leftMs = millisLeft();
            String reason = step.toMillis() < leftMs ? cause : "attempt timeout";
            timer = owner.after(
                    Math.min(step.toMillis(), leftMs), () -> end(null, Failure.of(Kind.UNKNOWN, true, reason)));
        }
    }

    /** The class and not the message, which can quote the URL or the answer. */
    private void broke(Throwable cause) {
        boolean timedOut = cause instanceof TimeoutException || cause instanceof ConnectTimeoutException;
        String name = timedOut ? "connect timeout" : cause.getClass().getSimpleName();
        end(null, Failure.of(sent == null ? Kind.NOT_SENT : Kind.UNKNOWN, timedOut, name));
    }

    private void end(@Nullable Reply reply, @Nullable Failure failure) {
        if (ended) {
            return;
        }
        ended = true;
        if (timer != null) {
            timer.cancel(false);
        }
        if (sent != null) {
            sent.reset();
        }
        owner.ended(reply, failure);
    }

    private long millisLeft() {
        return (dueNanos - System.nanoTime()) / 1_000_000;
    }
}
