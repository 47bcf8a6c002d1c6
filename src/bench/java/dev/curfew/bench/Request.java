package dev.curfew.bench;

import java.util.LinkedHashMap;
import java.util.Map;

/** One request, the same for every service. It carries its caller's token unless a header says otherwise. */
record Request(int caller, String method, String path, String body, Map<String, String> headers) {
    /** Stands for 32 characters that were never sent before. The driver fills them in, in the key and the body. */
    static final String NEW = "n".repeat(32);

    static Request get(int caller, String path) {
        return new Request(caller % Rig.CALLERS, "GET", path, "", Map.of());
    }

    static Request put(int caller, String path, String body) {
        return new Request(caller % Rig.CALLERS, "PUT", path, body, Map.of("Content-Type", "application/json"));
    }

    static Request post(int caller, String path, String key, String body) {
        return new Request(caller % Rig.CALLERS, "POST", path, body, Map.of("Content-Type", "application/json"))
                .with("Idempotency-Key", key);
    }

    Request timeout(int millis) {
        return with("X-Request-Timeout-Ms", Integer.toString(millis));
    }

    Request with(String header, String value) {
        var more = new LinkedHashMap<>(headers);
        more.put(header, value);
        return new Request(caller, method, path, body, more);
    }
}
