package dev.curfew.policy.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.internal.text.Headers;
import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Refuses what the framework would misread in silence. */
final class RequestCheck {
    private static final List<CharSequence> SINGLE =
            List.of(HttpHeaders.AUTHORIZATION, HttpHeaders.createOptimized(Headers.KEY));

    private RequestCheck() {}

    static void headers(MultiMap headers) {
        String encoding = headers.get(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.strip().matches("(?i)identity|utf-?8|")) {
            String named = encoding.matches("[\\w ,-]{1,40}") ? encoding : "of this kind";
            throw new Problem(
                    415,
                    "unsupported-media-type",
                    "The Content-Encoding " + named + " is not supported. Send the body as it is.");
        }
        for (CharSequence name : SINGLE) {
            List<String> values = headers.getAll(name);
            if (values.size() > 1 && values.stream().distinct().count() > 1) {
                throw Problem.invalid("The " + name + " header is repeated with different values.");
            }
        }
    }

    /** JAX-RS would take the first of several values, unless the method asks for a collection. */
    static void parameters(HttpServerRequest request, ContainerRequestContext rest, Method method) {
        if (request.uri().length() > Text.MAX_ID_LENGTH) {
            rest.getUriInfo().getPathParameters().forEach((name, values) -> {
                if (!values.stream().allMatch(Text::fitsId)) {
                    throw Problem.invalid(name + " must have at most 255 characters.");
                }
            });
        }
        if (request.uri().indexOf('&') >= 0) {
            rest.getUriInfo().getQueryParameters().forEach((name, values) -> {
                if (values.size() > 1
                        && Arrays.stream(method.getParameterTypes())
                                .noneMatch(type -> type.isArray() || Collection.class.isAssignableFrom(type))) {
                    throw Problem.invalid(name + " is repeated.");
                }
            });
        }
    }

    /** Jackson would read an overlong form as the character that it disguises. */
    static void body(HttpServerRequest request, byte[] body) {
        String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
        if ((type == null || type.toLowerCase(Locale.ROOT).contains("json"))
                && !ByteBufUtil.isText(Unpooled.wrappedBuffer(body), UTF_8)) {
            throw Problem.invalid("The body is not UTF-8.");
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
