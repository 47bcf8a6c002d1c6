package dev.curfew.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.http.HttpHeaders;

/** An HTTP response. */
public record Answer(int status, HttpHeaders headers, String body) {
    static final ObjectMapper JSON = new ObjectMapper();

    public static JsonNode parse(String json) {
        return Unchecked.get(() -> JSON.readTree(json));
    }

    /** The header's first value, or null. */
    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    public JsonNode json() {
        return parse(body);
    }

    /** A top-level member as text, or "" if there is none. */
    public String text(String member) {
        return json().path(member).asText();
    }

    /** Fails, showing the whole answer, unless it has this status. */
    public Answer expect(int expected) {
        if (status != expected) {
            throw new AssertionError("Expected " + expected + " but got " + this);
        }
        return this;
    }

    /** Fails unless this is a well-formed problem with this status and code. */
    public Answer expect(int expected, String code) {
        expect(expected);
        if (!String.valueOf(header("Content-Type")).startsWith("application/problem+json")
                || !text("code").equals(code)
                || json().path("status").intValue() != expected
                || text("title").isEmpty()
                || text("detail").isEmpty()) {
            throw new AssertionError("Expected the problem " + code + " but got " + this);
        }
        return this;
    }
}
