package dev.curfew.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.text.Headers;
import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.Json;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A request to a {@link Downstream}, as in {@code Call.put("/notes/{}", id).body(note)}. Each {@code {}} in the path
 * or query takes one value, percent-encoded. A call is immutable.
 */
public final class Call {
    private final HttpMethod method;
    private final String target;
    private final Map<String, String> headers;
    private final @Nullable Buffer body;
    private final Predicate<Reply> expected;
    private final long mostMs;

    private Call(
            HttpMethod method,
            String target,
            Map<String, String> headers,
            @Nullable Buffer body,
            Predicate<Reply> expected,
            long mostMs) {
        this.method = method;
        this.target = target;
        this.headers = headers;
        this.body = body;
        this.expected = expected;
        this.mostMs = mostMs;
    }

    public static Call get(String path, Object... values) {
        return of(HttpMethod.GET, path, values);
    }

    public static Call post(String path, Object... values) {
        return of(HttpMethod.POST, path, values);
    }

    public static Call put(String path, Object... values) {
        return of(HttpMethod.PUT, path, values);
    }

    public static Call patch(String path, Object... values) {
        return of(HttpMethod.PATCH, path, values);
    }

    public static Call delete(String path, Object... values) {
        return of(HttpMethod.DELETE, path, values);
    }

    public static Call of(HttpMethod method, String path, Object... values) {
        String[] pieces = path.split("\\{}", -1);
        if (pieces.length != values.length + 1) {
            throw new IllegalArgumentException(path + " needs one value for each {}.");
        }
        var target = new StringBuilder(pieces[0]);
        for (int i = 0; i < values.length; i++) {
            String value = values[i].toString();
            if (target.indexOf("?") < 0 && value.matches("\\.{0,2}")) {
                // Servers drop or resolve such a segment however it is encoded, which would address something else.
                throw Problem.invalid("An id cannot be empty, \".\" or \"..\".");
            }
            target.append(URLEncoder.encode(value, UTF_8).replace("+", "%20")).append(pieces[i + 1]);
        }
        return new Call(method, target.toString(), Map.of(), null, reply -> reply.status() / 100 == 2, Budget.NONE);
    }

    /** Sends the value as JSON. */
    public Call body(Object value) {
        return new Call(method, target, headers, Json.encodeToBuffer(value), expected, mostMs);
    }

    /** Sets a header. Unless its value is printable ASCII, the caller gets a 400. */
    public Call header(String name, String value) {
        if (!Text.isPrintableAscii(value)) {
            throw Problem.invalid("The value for the header " + name + " must be printable ASCII.");
        }
        var more = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        more.putAll(headers);
        more.put(name, value);
        return new Call(method, target, more, body, expected, mostMs);
    }

    /** Sends an {@code Idempotency-Key} with every attempt, which makes any method safe to retry. */
    public Call key(String idempotencyKey) {
        return header(Headers.KEY, idempotencyKey);
    }

    /** Says which replies the code can handle, in place of any 2xx. Others are retried or become a 5xx. */
    public Call expecting(Predicate<Reply> replies) {
        return new Call(method, target, headers, body, replies, mostMs);
    }

    /** Gives this call, with its retries, less time than the budget would. */
    public Call within(Duration time) {
        return new Call(method, target, headers, body, expected, time.toMillis());
    }

    public HttpMethod method() {
        return method;
    }

    /** The path and query, with their values filled in. */
    public String target() {
        return target;
    }

    public Map<String, String> headers() {
        return Collections.unmodifiableMap(headers);
    }

    /** The body, if there is one. */
    public Optional<Buffer> json() {
        return Optional.ofNullable(body);
    }

    public boolean expects(Reply reply) {
        return expected.test(reply);
    }

    /** What {@link #within} has set. */
    public Optional<Duration> time() {
        return mostMs == Budget.NONE ? Optional.empty() : Optional.of(Duration.ofMillis(mostMs));
    }
}
