package dev.curfew.internal.client;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.KeyedWork;
import dev.curfew.internal.text.Headers;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Reply;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the retry loop needs to know of a {@link Call}, or of a REST client's.
 *
 * @param mostMs the call's own time, or {@link Budget#NONE}
 */
record HttpCall(
        HttpMethod method,
        String target,
        Map<String, String> headers,
        @Nullable Buffer body,
        Predicate<Reply> expected,
        long mostMs) {
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "PUT", "DELETE");

    static HttpCall of(Call call) {
        return new HttpCall(
                call.method(),
                call.target(),
                call.headers(),
                call.json().orElse(null),
                call::expects,
                call.time().map(Duration::toMillis).orElse(Budget.NONE));
    }

    static boolean isRead(String method) {
        return method.equals("GET") || method.equals("HEAD");
    }

    boolean isRepeatable() {
        return headers.containsKey(Headers.KEY) || IDEMPOTENT.contains(method.name());
    }

    /** Null unless a call with this method would get a derived key. */
    static @Nullable KeyedWork keyedWork(@Nullable AbstractScope scope, String method) {
        return scope == null || isRead(method) ? null : scope.root().keyedWork();
    }

    HttpCall withDerivedKey(String downstream) {
        KeyedWork work = keyedWork(AbstractScope.find(), method.name());
        if (work == null || headers.containsKey(Headers.KEY)) {
            return this;
        }
        var more = new HashMap<>(headers);
        more.put(Headers.KEY, work.keyFor(downstream, method.name(), target, body == null ? Buffer.buffer() : body));
        return new HttpCall(method, target, more, body, expected, mostMs);
    }
}
