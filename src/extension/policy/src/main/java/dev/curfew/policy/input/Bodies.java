package dev.curfew.policy.input;

import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
import dev.curfew.internal.http.SlowClients;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Stops;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Reads request bodies within the size limit, which Quarkus does not always apply to a chunked one. */
@Singleton
final class Bodies {
    /** Bodies up to this size are always read, so that large ones cannot keep them out. */
    private static final int SMALL_BYTES = 4096;

    private static final long MOST_HELD_BYTES = Runtime.getRuntime().maxMemory() / 8;
    private static final Problem NO_MEMORY = Budget.overloaded("memory");

    /** Of the bodies that are still arriving. */
    private final AtomicLong heldBytes = new AtomicLong();

    private final long maxBytes;
    private final Problem tooLarge;

    Bodies(@ConfigProperty(name = "quarkus.http.limits.max-body-size") MemorySize limit) {
        maxBytes = limit.asLongValue();
        tooLarge = new Problem(413, "body-too-large", "The body is over the limit of " + maxBytes + " bytes.");
    }

    /** Quarkus reads forms and uploads itself, within the limit. */
    static boolean isOursToRead(HttpServerRequest request) {
        String type =
                String.valueOf(request.getHeader(HttpHeaders.CONTENT_TYPE)).toLowerCase(Locale.ROOT);
        return SlowClients.announcesBody(request)
                && !type.startsWith("multipart/")
                && !type.startsWith("application/x-www-form-urlencoded");
    }

    /** The HTTP decoder has already refused a length that is not a number. */
    void checkDeclaredLength(HttpServerRequest request) {
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (length != null && Long.parseLong(length.strip()) > maxBytes) {
            throw tooLarge;
        }
    }

    long heldBytes() {
        return heldBytes.get();
    }

    Uni<Buffer> read(HttpServerRequest request) {
        return Task.uni(() -> new Reading(request));
    }

    private final class Reading extends Task<Buffer> {
        private final HttpServerRequest request;
        private Buffer body = Buffer.buffer();

        Reading(HttpServerRequest request) {
            this.request = request;
        }

        @Override
        protected void start() {
            enter(Stage.BODY);
            if (request.isEnded()) {
                succeed(body);
                return;
            }
            if (request.response().closed()) {
                fail(Stops.CALLER_GONE);
                return;
            }
            // With no deadline, nothing else would tell of a hang-up.
            request.handler(this::append).endHandler(done -> succeed(letGo())).exceptionHandler(lost -> {
                abort();
                fail(Stops.CALLER_GONE);
            });
            if ("100-continue".equalsIgnoreCase(request.getHeader(HttpHeaders.EXPECT))) {
                request.response().writeContinue();
            }
            request.resume();
        }

        private void append(Buffer chunk) {
            long held = heldBytes.addAndGet(chunk.length());
            int length = body.appendBuffer(chunk).length();
            if (length > maxBytes || (length > SMALL_BYTES && held > Math.max(MOST_HELD_BYTES, maxBytes))) {
                abort();
                fail(length > maxBytes ? tooLarge : NO_MEMORY);
            }
        }

        @Override
        protected void abort() {
            request.handler(discarded -> {});
            letGo();
        }

        private Buffer letGo() {
            Buffer whole = body;
            body = Buffer.buffer(0);
            heldBytes.addAndGet(-whole.length());
            return whole;
        }
    }
}
