package dev.curfew.outbound;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.curfew.internal.client.DownstreamErrors;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;

/** A downstream's whole answer. */
public record Reply(int status, MultiMap headers, Buffer body) {

    private static final ObjectMapper LENIENT = JsonMapper.builder()
            .findAndAddModules()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    /** The body, without members that the type lacks. If it does not fit the type, the caller gets a 502. */
    public <T> T as(Class<T> type) {
        try {
            T value = LENIENT.readValue(body.getBytes(), type);
            if (value != null) {
                return value;
            }
        } catch (IOException unfit) {
            // Its message quotes the body, so it goes no further.
        }
        throw DownstreamErrors.REJECTED;
    }

    /** Whether this is a problem with that status and code. */
    public boolean is(int problemStatus, String code) {
        try {
            return status == problemStatus
                    && LENIENT.readTree(body.getBytes()).path("code").asText().equals(code);
        } catch (IOException notJson) {
            return false;
        }
    }
}
