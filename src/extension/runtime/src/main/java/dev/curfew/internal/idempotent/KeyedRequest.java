package dev.curfew.internal.idempotent;

import dev.curfew.internal.keys.Fingerprint;
import dev.curfew.internal.keys.RequestKey;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.quarkus.arc.Arc;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerResponse;
import jakarta.ws.rs.core.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.core.LazyResponse;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.serialization.FixedEntityWriter;
import org.jboss.resteasy.reactive.server.providers.serialisers.ServerByteArrayMessageBodyHandler;
import org.jspecify.annotations.Nullable;

/** One request to an {@code @Idempotent} method: its key, its wait for another try, and its answer. */
public final class KeyedRequest {
    private static final String PROPERTY = KeyedRequest.class.getName();

    /** Without a deadline, a duplicate waits this long for the first try. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final long LONGEST_PAUSE_MS = 50;
    private static final Problem IN_PROGRESS = new Problem(
                    409, "idempotency-key-in-use", "Another request with this key is still running. Send it again.")
            .retryAfter(1);
    private static final ServerByteArrayMessageBodyHandler BYTES = new ServerByteArrayMessageBodyHandler();

    final ResteasyReactiveRequestContext rest;
    final AbstractScope scope = AbstractScope.current();

    /** Random if the request has no key. */
    UUID id = new UUID(0, 0);

    UUID fingerprint = id;
    boolean hasKey;

    private final KeyedEndpoint endpoint;
    private byte @Nullable [] body;
    private Set<String> earlierHeaders = Set.of();
    private boolean entered;
    private long pauseMs;
    private long firstPauseNanos;
    private @Nullable StoredAnswer answer;

    private KeyedRequest(ResteasyReactiveRequestContext rest, KeyedEndpoint endpoint) {
        this.rest = rest;
        this.endpoint = endpoint;
    }

    static void matched(ResteasyReactiveRequestContext rest, KeyedEndpoint endpoint) {
        rest.setProperty(PROPERTY, new KeyedRequest(rest, endpoint));
    }

    /** The build has Quarkus REST call this before it reads any body. */
    public static void keepBody(ResteasyReactiveRequestContext rest) throws IOException {
        if (rest.getProperty(PROPERTY) instanceof KeyedRequest request) {
            request.body = rest.getInputStream().readAllBytes();
            rest.setInputStream(new ByteArrayInputStream(request.body));
        }
    }

    /** For the interceptor of one kind of method. Null if this is of the other kind. */
    static @Nullable KeyedRequest enter(Method method, boolean reactive) {
        if (method.getReturnType().equals(Uni.class) != reactive) {
            return null;
        }
        var rest = Arc.container().requestContext().isActive() ? CurrentRequestManager.get() : null;
        if (rest == null || !(rest.getProperty(PROPERTY) instanceof KeyedRequest request) || request.entered) {
            throw new Misuse(
                    method.getName() + " is @Idempotent, so it can be called only as the endpoint of a request.");
        }
        request.entered = true;
        return request;
    }

    /** Call it once the caller has signed in. */
    void readKey() throws IOException {
        earlierHeaders = Set.copyOf(directHeaders().names());
        String header = rest.getHttpHeaders().getHeaderString(Headers.KEY);
        hasKey = header != null || endpoint.required;
        if (!hasKey) {
            id = UUID.randomUUID();
            fingerprint = id;
            return;
        }
        String caller = endpoint.anonymous && scope.owner() == null ? null : scope.caller();
        String text = RequestKey.parse(Headers.KEY, header);
        String operation = scope.operation().name();
        // No signed-in caller has two empty parts, and so the same id.
        id = caller == null
                ? Fingerprint.of("", "", operation, text)
                : RequestKey.id(scope.tenant(), caller, operation, text);
        fingerprint = Fingerprint.of(text, scope.target(), SentBody.hash(rest, body));
    }

    /** How long to wait before it looks for the other try again. Throws when it has waited long enough. */
    Duration nextPause() {
        scope.check();
        if (pauseMs == 0) {
            firstPauseNanos = System.nanoTime();
        } else if (!scope.isStoppable() && waitedNanos() > PATIENCE.toNanos()) {
            throw IN_PROGRESS;
        }
        pauseMs = Math.min(2 * pauseMs + 2, LONGEST_PAUSE_MS);
        return Duration.ofMillis(pauseMs);
    }

    /** Zero if it has never had to wait. */
    long waitedNanos() {
        return pauseMs == 0 ? 0 : System.nanoTime() - firstPauseNanos;
    }

    private MultiMap directHeaders() {
        return rest.unwrap(HttpServerResponse.class).headers();
    }

    /** What the method has put straight onto the HTTP response. */
    Map<String, List<String>> addedHeaders() {
        MultiMap direct = directHeaders();
        return direct.names().stream()
                .filter(name -> !earlierHeaders.contains(name))
                .collect(Collectors.toMap(name -> name, direct::getAll));
    }

    void answerWith(StoredAnswer chosen) {
        answer = chosen;
    }

    /** The application's response filters still run, for a first answer and a replay alike. They see bytes. */
    static void send(ResteasyReactiveRequestContext rest) {
        if (rest.getProperty(PROPERTY) instanceof KeyedRequest request && request.answer != null) {
            StoredAnswer answer = request.answer;
            request.addedHeaders().keySet().forEach(request.directHeaders()::remove);
            Response.ResponseBuilder response = Response.status(answer.status())
                    .entity(answer.body().length() == 0 ? null : answer.body().getBytes());
            answer.headers().forEach((name, values) -> values.forEach(value -> response.header(name, value)));
            if (answer.replayed()) {
                response.header(Headers.REPLAYED, "true");
            }
            rest.setResponse(new LazyResponse.Existing(response.build()));
            rest.setEntityWriter(
                    new FixedEntityWriter(BYTES, rest.getDeployment().getSerialisers()));
        }
    }
}
