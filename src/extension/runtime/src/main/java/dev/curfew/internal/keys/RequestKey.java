package dev.curfew.internal.keys;

import dev.curfew.idempotency.Key;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A key, with as much of its request as it takes to compare that with one of an earlier format. */
public final class RequestKey implements Key {
    public static final Problem REUSED =
            new Problem(422, "idempotency-key-reused", "This Idempotency-Key was used for another request.");

    private final UUID id;
    private final UUID fingerprint;
    private final String target;
    private final Object body;

    private RequestKey(UUID id, UUID fingerprint, String target, Object body) {
        this.id = id;
        this.fingerprint = fingerprint;
        this.target = target;
        this.body = body;
    }

    public static RequestKey of(@Nullable String header, Object body) {
        AbstractScope scope = AbstractScope.current();
        String caller = scope.caller();
        String text = parse(HEADER, header);
        String target = scope.target();
        return new RequestKey(
                id(scope.root().tenant(), caller, scope.operation().name(), text),
                Fingerprint.ofRequest(text, target, body),
                target,
                body);
    }

    @Override
    public UUID id() {
        return id;
    }

    @Override
    public UUID fingerprint() {
        return fingerprint;
    }

    /** Format 1 wrote a set of enums in any order. There may be thousands to try, which is work for a worker thread. */
    Uni<Boolean> matches(UUID stored) {
        if (stored.equals(fingerprint)) {
            return Uni.createFrom().item(true);
        }
        Context home = Vertx.currentContext();
        Callable<Boolean> search = () -> Fingerprint.matchesFormatOne(stored, target, body);
        return home != null && Fingerprint.hasManyOrders(body)
                ? Uni.createFrom()
                        .emitter(out -> home.executeBlocking(search, false).onComplete(out::complete, out::fail))
                : Uni.createFrom().item(Fingerprint.matchesFormatOne(stored, target, body));
    }

    public static UUID id(@Nullable String tenant, String caller, String operation, String text) {
        return tenant == null
                ? Fingerprint.of(caller, operation, text)
                : Fingerprint.of("tenant " + tenant, caller, operation, text);
    }

    /** The key's text, from its bare form or from a quoted Structured Field string (RFC 9651). */
    public static String parse(String source, @Nullable String written) {
        String text = written == null ? "" : written.strip();
        if (text.startsWith("\"")) {
            text = unquote(source, text);
        }
        if (text.isEmpty() || !Text.fitsId(text) || !Text.isPrintableAscii(text)) {
            throw Problem.invalid(source + " is required, and must be 1 to 255 printable ASCII characters.");
        }
        return text;
    }

    private static String unquote(String source, String quoted) {
        var text = new StringBuilder();
        int last = quoted.length() - 1;
        int at = 1;
        while (at < last && quoted.charAt(at) != '"') {
            if (quoted.charAt(at) == '\\' && "\\\"".indexOf(quoted.charAt(++at)) < 0) {
                break;
            }
            text.append(quoted.charAt(at++));
        }
        if (at != last || quoted.charAt(last) != '"') {
            throw Problem.invalid(source + " starts with a quote, but is not a valid quoted string.");
        }
        return text.toString();
    }
}
