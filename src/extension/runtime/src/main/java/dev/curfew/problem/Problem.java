package dev.curfew.problem;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An error for the caller, as in RFC 9457. It is immutable and has no stack trace, so it can be a constant. */
public class Problem extends RuntimeException {
    public static final String MEDIA_TYPE = "application/problem+json";

    private final int status;
    private final String code;
    private final Map<String, Object> members;
    private final long retryAfterSeconds;
    private final @Nullable String logged;
    private @Nullable String json;

    /** Under overload one constant gets the same member again and again, and its JSON is then written once. */
    private transient @Nullable Extended lastExtended;

    private record Extended(String name, String value, Problem copy) {}

    /** The detail is shown to the caller and may be logged, so it must hold nothing secret. */
    public Problem(int status, String code, String detail) {
        this(status, code, detail, Map.of(), 0, null);
    }

    /** A copy, for a subclass. */
    protected Problem(Problem other) {
        this(other.status, other.code, other.getMessage(), other.members, other.retryAfterSeconds, other.logged);
    }

    private Problem(
            int status,
            String code,
            @Nullable String detail,
            Map<String, Object> members,
            long retryAfter,
            @Nullable String logged) {
        super(detail, null, false, false);
        this.status = status;
        this.code = code;
        this.members = members;
        this.retryAfterSeconds = retryAfter;
        this.logged = logged;
    }

    /** A 400. */
    public static Problem invalid(String detail) {
        return new Problem(400, "invalid-request", detail);
    }

    /** A 404. */
    public static Problem notFound(String detail) {
        return new Problem(404, "not-found", detail);
    }

    /** A 503 that asks the caller to come back in a second. */
    public static Problem unavailable(String code, String detail) {
        return new Problem(503, code, detail).retryAfter(1);
    }

    /** Picks out the problems with one code, as in {@code uni.onFailure(Problem.withCode("database-conflict"))}. */
    public static Predicate<Throwable> withCode(String code) {
        return failure -> failure instanceof Problem problem && problem.code.equals(code);
    }

    /** A copy with one more member in its body. */
    public final Problem with(String name, Object value) {
        Extended known = lastExtended;
        if (known != null && known.name().equals(name) && known.value().equals(value)) {
            return known.copy();
        }
        var more = new LinkedHashMap<>(members);
        more.put(name, value);
        var copy = new Problem(status, code, getMessage(), more, retryAfterSeconds, logged);
        if (value instanceof String text) {
            lastExtended = new Extended(name, text, copy);
        }
        return copy;
    }

    /** A copy that is sent with {@code Retry-After}. */
    public final Problem retryAfter(long seconds) {
        return new Problem(status, code, getMessage(), members, seconds, logged);
    }

    /** A copy with a few words on its cause, which the log gets and the caller does not. */
    public final Problem because(String cause) {
        return new Problem(status, code, getMessage(), members, retryAfterSeconds, cause);
    }

    public final int status() {
        return status;
    }

    public final String code() {
        return code;
    }

    public final @Nullable Object member(String name) {
        return members.get(name);
    }

    /** Zero if there is none. */
    public final long retryAfterSeconds() {
        return retryAfterSeconds;
    }

    /** The body of the answer. */
    public final String json() {
        // Threads that race here compute the same text.
        String text = json;
        if (text == null) {
            var body = new LinkedHashMap<String, @Nullable Object>();
            body.put("status", status);
            body.put("title", HttpResponseStatus.valueOf(status).reasonPhrase());
            body.put("detail", getMessage());
            body.put("code", code);
            body.putAll(members);
            text = Json.encode(body);
            json = text;
        }
        return text;
    }

    /** What the log says of it. */
    public final String summary() {
        return code
                + (members.get("stage") instanceof String stage ? " in stage " + stage : "")
                + (logged == null ? "" : " (" + logged + ")");
    }
}
