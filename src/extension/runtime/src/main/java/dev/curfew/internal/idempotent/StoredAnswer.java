package dev.curfew.internal.idempotent;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.curfew.internal.keys.KeySql;
import dev.curfew.problem.Problem;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.DatabindCodec;
import jakarta.ws.rs.core.HttpHeaders;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An answer as bytes, and its form in the table. The names of its headers are in any letter case. */
record StoredAnswer(int status, Map<String, List<String>> headers, Buffer body, boolean replayed) {
    /** Among the stored headers, it marks a body that Postgres's text could not hold. No real header has such a name. */
    private static final String BASE64 = ":base64";

    private static final TypeReference<Map<String, List<String>>> HEADERS = new TypeReference<>() {};

    StoredAnswer {
        headers = copy(headers);
    }

    private static Map<String, List<String>> copy(Map<String, List<String>> headers) {
        Map<String, List<String>> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        copy.putAll(headers);
        return copy;
    }

    static StoredAnswer of(Problem problem) {
        Map<String, List<String>> headers =
                new HashMap<>(Map.of(HttpHeaders.CONTENT_TYPE, List.of(Problem.MEDIA_TYPE)));
        if (problem.retryAfterSeconds() > 0) {
            headers.put(HttpHeaders.RETRY_AFTER, List.of(Long.toString(problem.retryAfterSeconds())));
        }
        return new StoredAnswer(problem.status(), headers, Buffer.buffer(problem.json()), false);
    }

    static StoredAnswer read(int status, String body, @Nullable String location, String headers) {
        Map<String, List<String>> all = DatabindCodec.mapper().convertValue(new JsonObject(headers).getMap(), HEADERS);
        if (location != null) {
            all.put(HttpHeaders.LOCATION, List.of(location));
        }
        Buffer bytes = all.remove(BASE64) == null
                ? Buffer.buffer(body)
                : Buffer.buffer(Base64.getDecoder().decode(body));
        return new StoredAnswer(status, all, bytes, true);
    }

    /** Whether it says something final of the request, and so is stored. */
    boolean isFinal() {
        return KeySql.isStored(status);
    }

    /** Only that is stored for work that has rolled back, whatever a mapper has made of its failure. */
    boolean isRefusal() {
        return status >= 400 && isFinal();
    }

    /** Status, body, location and headers. */
    @Nullable
    String[] columns() {
        Map<String, List<String>> kept = copy(headers);
        kept.remove(HttpHeaders.SET_COOKIE);
        List<String> location = kept.remove(HttpHeaders.LOCATION);
        String text = body.toString();
        if (text.indexOf('\0') >= 0 || text.indexOf('\uFFFD') >= 0) {
            kept.put(BASE64, List.of());
            text = Base64.getEncoder().encodeToString(body.getBytes());
        }
        return new @Nullable String[] {
            Integer.toString(status),
            text,
            location == null ? null : location.get(0),
            new JsonObject(Map.copyOf(kept)).encode()
        };
    }
}
