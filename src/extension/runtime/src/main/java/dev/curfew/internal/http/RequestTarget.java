package dev.curfew.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.util.List;
import java.util.TreeMap;

/** What a request addresses, as one text. Fingerprints of it are stored, so it must never change. */
final class RequestTarget {
    private RequestTarget() {}

    static String of(RoutingContext routing) {
        String path = routing.normalizedPath();
        if (routing.request().query() == null && path.indexOf('%') < 0 && !path.endsWith("/")) {
            return path;
        }
        var query = new TreeMap<String, List<String>>();
        if (routing.request().query() != null) {
            routing.queryParams().names().forEach(name -> query.put(name, routing.queryParam(name)));
        }
        var target = new StringBuilder();
        for (String segment : path.split("/", -1)) {
            if (!segment.isEmpty()) {
                // Decoded, except for what would let two different paths read the same.
                String text = URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
                target.append('/')
                        .append(text.replace("%", "%25").replace("/", "%2F").replace("?", "%3F"));
            }
        }
        return query.isEmpty() ? target.toString() : target + "?" + Json.encode(query);
    }
}
