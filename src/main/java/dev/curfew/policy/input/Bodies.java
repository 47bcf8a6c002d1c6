package dev.curfew.policy.input;

import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
import dev.curfew.inbound.SlowCallers;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.Locale;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Reads request bodies within the size limit, which Quarkus does not always apply to a chunked one. */
@Singleton
final class Bodies {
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
        return SlowCallers.announcesBody(request)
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

    Uni<Buffer> read(HttpServerRequest request) {
        return Task.uni(() -> new Task<Buffer>() {
            @Override
            protected void start() {
                enter(Stage.BODY);
                Buffer body = Buffer.buffer();
                if (request.isEnded()) {
                    succeed(body);
                    return;
                }
                request.handler(chunk -> {
                    if (body.length() + chunk.length() > maxBytes) {
                        abort();
                        fail(tooLarge);
                    } else {
                        body.appendBuffer(chunk);
                    }
                });
                request.endHandler(done -> succeed(body));
                if ("100-continue".equalsIgnoreCase(request.getHeader(HttpHeaders.EXPECT))) {
                    request.response().writeContinue();
                }
                request.resume();
            }

            @Override
            protected void abort() {
                request.handler(discarded -> {});
            }
        });
    }
}
