package dev.curfew.idempotency;

import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import dev.curfew.problem.Text;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A caller's key for one operation, with the request that came with it. Both are hashes.
 *
 * @param id of the caller, the operation and the key's text
 * @param fingerprint of the path, the query and the body
 */
public record Key(UUID id, UUID fingerprint) {
    public static final String HEADER = "Idempotency-Key";

    /** The key of the current request. The caller gets a 400 if the header is missing or malformed. */
    public static Key of(@Nullable String header, Object body) {
        Scope scope = Scope.current();
        return new Key(
                id(scope.caller(), scope.operation().name(), parse(HEADER, header)),
                Fingerprint.ofRequest(scope.target(), body));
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
