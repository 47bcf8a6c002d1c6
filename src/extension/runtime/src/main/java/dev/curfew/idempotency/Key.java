package dev.curfew.idempotency;

import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import dev.curfew.problem.Text;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A caller's key for one operation, with the request that came with it. Only hashes of the two are stored. */
public final class Key {
    public static final String HEADER = Headers.KEY;

    private final UUID id;
    private final UUID fingerprint;
    private final String target;
    private final Object body;

    private Key(UUID id, UUID fingerprint, String target, Object body) {
        this.id = id;
        this.fingerprint = fingerprint;
        this.target = target;
        this.body = body;
    }

    /** The key of the current request. The caller gets a 400 if the header is missing or malformed. */
    public static Key of(@Nullable String header, Object body) {
        Scope scope = Scope.current();
        String caller = scope.caller();
        String text = parse(HEADER, header);
        String target = scope.target();
        return new Key(
                id(caller, scope.operation().name(), text), Fingerprint.ofRequest(text, target, body), target, body);
    }

    /** Of the caller, the operation and the key's text. */
    public UUID id() {
        return id;
    }

    /** Of the path, the query and the body. */
    public UUID fingerprint() {
        return fingerprint;
    }

    boolean matches(UUID stored) {
        return stored.equals(fingerprint) || Fingerprint.matchesFormatOne(stored, target, body);
    }

    static UUID id(String caller, String operation, String text) {
        return Fingerprint.of(caller, operation, text);
    }

    /** The key's text, from its bare form or from a quoted Structured Field string (RFC 9651). */
    static String parse(String source, @Nullable String written) {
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
