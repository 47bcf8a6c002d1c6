package dev.curfew.internal.idempotent;

import io.vertx.core.json.JsonArray;

/** The steps that a key has committed, as they are stored: a JSON array of pairs, each a name and the result's own JSON as a string. */
record Steps(String text) {
    static final Steps NONE = new Steps("");

    private JsonArray all() {
        return text.isEmpty() ? new JsonArray() : new JsonArray(text);
    }

    int size() {
        return all().size();
    }

    String name(int index) {
        return all().getJsonArray(index).getString(0);
    }

    String result(int index) {
        return all().getJsonArray(index).getString(1);
    }

    Steps plus(String name, String result) {
        return new Steps(all().add(JsonArray.of(name, result)).encode());
    }
}
