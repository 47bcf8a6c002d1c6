package dev.curfew.inbound;

import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Reads request bodies within the deadline and the size limit. Quarkus applies neither to a chunked one. */
@Singleton
final class Bodies {
    private final long maxBytes;
    private final Problem tooLarge;

    Bodies(@ConfigProperty(name = "quarkus.http.limits.max-body-size") MemorySize limit) {
        maxBytes = limit.asLongValue();
        tooLarge = new Problem(413, "body-too-large", "The body is over the limit of " + maxBytes + " bytes.");
    }

    /** HTTP/2 need not announce a body, so there every method but GET and HEAD counts as having one. */
    static boolean isAnnounced(HttpServerRequest request) {
        return request.headers().contains(HttpHeaders.CONTENT_LENGTH)
                || request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                || (request.version() == HttpVersion.HTTP_2
                        && !request.method().equals(HttpMethod.GET)
                        && !request.method().equals(HttpMethod.HEAD));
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
                // The exchange discards the rest.
            }
        });
    }
}
