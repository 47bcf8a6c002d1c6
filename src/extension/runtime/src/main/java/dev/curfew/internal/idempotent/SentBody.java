package dev.curfew.internal.idempotent;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.curfew.internal.keys.Fingerprint;
import io.vertx.core.json.JsonArray;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.multipart.FormData;
import org.jboss.resteasy.reactive.server.multipart.FormValue;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a body as it was sent: JSON with its members in any order, a form with its fields in any order, or else the bytes.
 * The method's parameters would not do, since one may have a default that differs each time. These hashes are stored.
 */
final class SentBody {
    private static final ObjectMapper SORTED = JsonMapper.builder()
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private SentBody() {}

    static String hash(ResteasyReactiveRequestContext rest, byte @Nullable [] body) throws IOException {
        FormData form = rest.getFormData();
        if (form != null) {
            return ofForm(form);
        }
        MediaType type = rest.getHttpHeaders().getMediaType();
        boolean json =
                type != null && type.getSubtype().toLowerCase(Locale.ROOT).endsWith("json");
        return body == null ? "" : Fingerprint.ofBytes(json ? sorted(body) : body);
    }

    private static byte[] sorted(byte[] json) {
        try {
            return SORTED.writeValueAsBytes(SORTED.readTree(json));
        } catch (IOException notStrictJson) {
            return json;
        }
    }

    private static String ofForm(FormData form) throws IOException {
        Set<String> names = new TreeSet<>();
        form.forEach(names::add);
        var fields = new JsonArray();
        for (String name : names) {
            for (FormValue value : form.get(name)) {
                fields.add(
                        value.isFileItem()
                                ? JsonArray.of(
                                        name,
                                        String.valueOf(value.getFileName()),
                                        Fingerprint.ofBytes(value.getFileItem().getInputStream()))
                                : JsonArray.of(name, value.getValue()));
            }
        }
        return Fingerprint.ofBytes(fields.toBuffer().getBytes());
    }
}
