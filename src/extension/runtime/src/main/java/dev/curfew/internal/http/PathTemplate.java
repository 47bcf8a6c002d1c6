package dev.curfew.internal.http;

import java.util.ArrayList;
import java.util.List;

/**
 * Matches at least the paths that lead to a JAX-RS method. Each refusal at the gate tries every method's, so a regular
 * expression would add a twentieth to its cost.
 */
final class PathTemplate {
    private static final String ONE = "*";
    private static final String ANY = "**";

    /** Each is a fixed text, {@link #ONE} segment, or {@link #ANY} number of them. */
    private final String[] parts;

    final int fixedCharacters;

    /** A parameter with a pattern of its own may span segments. */
    PathTemplate(String template) {
        List<String> found = new ArrayList<>();
        for (String segment :
                template.replaceAll("\\{[^{}]*:(?:[^{}]|\\{[^{}]*})*}", "{:}").split("/", -1)) {
            if (!segment.isEmpty()) {
                found.add(segment.contains("{:}") ? ANY : segment.matches("[\\w.~-]+") ? segment : ONE);
            }
        }
        parts = found.toArray(String[]::new);
        fixedCharacters = template.replaceAll("\\{(?:[^{}]|\\{[^{}]*})*}|/", "").length();
    }

    boolean isOpenAtStart() {
        return parts.length > 0 && parts[0].equals(ANY);
    }

    /** The path is a normalized one. A slash at its end and matrix parameters do not count. */
    boolean matches(String path) {
        return matches(path, 0, 0);
    }

    private boolean matches(String path, int slash, int first) {
        int at = slash;
        for (int i = first; i < parts.length; i++) {
            String part = parts[i];
            if (part.equals(ANY)) {
                while (!matches(path, at, i + 1)) {
                    if (at == path.length()) {
                        return false;
                    }
                    at = nextSlash(path, at);
                }
                return true;
            }
            if (at == path.length()) {
                return false;
            }
            int end = nextSlash(path, at);
            int past = at + 1 + part.length();
            if (!part.equals(ONE) && !(path.startsWith(part, at + 1) && (past == end || path.charAt(past) == ';'))) {
                return false;
            }
            at = end;
        }
        return at >= path.length() - 1;
    }

    private static int nextSlash(String path, int slash) {
        int next = path.indexOf('/', slash + 1);
        return next < 0 ? path.length() : next;
    }
}
