package dev.curfew.internal.idempotent;

import io.vertx.core.json.JsonArray;

/** The steps that a key has committed, as they are stored: a JSON array of pairs, each a name and the result's own JSON as a string. */
final class Steps {
    static final Steps NONE = new Steps("");

    private final String text;
    private final JsonArray all;

    Steps(String text) {
        this(text, text.isEmpty() ? JsonArray.of() : new JsonArray(text));
    }

    private Steps(String text, JsonArray all) {
        this.text = text;
        this.all = all;
    }

    String text() {
        return text;
    }

    int size() {
        return all.size();
    }

    String name(int index) {
        return all.getJsonArray(index).getString(0);
    }

    String result(int index) {
        return all.getJsonArray(index).getString(1);
    }

    Steps plus(String name, String result) {
        JsonArray more = all.copy().add(JsonArray.of(name, result));
        return new Steps(more.encode(), more);
    }
}
