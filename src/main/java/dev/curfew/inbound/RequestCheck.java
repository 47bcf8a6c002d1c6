package dev.curfew.inbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.problem.Problem;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;

/** Refuses a target or headers that the framework would misread in silence. */
final class RequestCheck {
    private static final List<CharSequence> SINGLE =
            List.of(HttpHeaders.AUTHORIZATION, HttpHeaders.createOptimized("Idempotency-Key"));

    private RequestCheck() {}

    static void headers(MultiMap headers) {
        for (CharSequence name : SINGLE) {
            List<String> values = headers.getAll(name);
            if (values.size() > 1 && values.stream().distinct().count() > 1) {
                throw Problem.invalid("The " + name + " header is repeated with different values.");
            }
        }
    }

    static void target(String uri) {
        boolean inQuery = false;
        boolean escaped = false;
        for (int i = 0; i < uri.length(); i++) {
            char c = uri.charAt(i);
            // JAX-RS cuts a path segment off at a semicolon, and Netty a query at a hash.
            if (c <= ' ' || c > '~' || c == '#' || (c == ';' && !inQuery)) {
                throw Problem.invalid("The URL must percent-encode, as UTF-8, all that is not visible ASCII,"
                        + " \"#\", and \";\" in its path.");
            }
            inQuery |= c == '?';
            escaped |= c == '%';
        }
        if (escaped) {
            for (String part : uri.split("[?&]", -1)) {
                escapes(part);
            }
        }
    }

    private static void escapes(String part) {
        String name = part.matches("\\w{1,40}=.*") ? part.substring(0, part.indexOf('=')) : "The URL";
        try {
            if (part.contains("%+") || part.contains("%-")) { // URLDecoder would read a sign
                throw new IllegalArgumentException();
            }
            byte[] bytes = URLDecoder.decode(part, ISO_8859_1).getBytes(ISO_8859_1);
            if (UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().indexOf(0) >= 0) {
                throw Problem.invalid(name + " must not contain NUL.");
            }
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw Problem.invalid(name + " is not percent-encoded UTF-8. A plain \"%\" is written %25.");
        }
    }
}
