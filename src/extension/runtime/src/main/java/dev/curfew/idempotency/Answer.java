package dev.curfew.idempotency;

import dev.curfew.problem.Problem;
import io.vertx.core.json.Json;
import org.jspecify.annotations.Nullable;

/** What a key's request was answered with, in the form in which it is stored. An endpoint can return it. */
public record Answer(int status, String body, @Nullable String location, boolean replayed) {

    /** The body is written as JSON. */
    public static Answer of(int status, Object body) {
        return new Answer(status, Json.encode(body), null, false);
    }

    /** A 201. */
    public static Answer created(Object body, String location) {
        return new Answer(201, Json.encode(body), location, false);
    }

    public static Answer refusal(Problem problem) {
        return new Answer(problem.status(), problem.json(), null, false);
    }

    /** The three columns of a refusal, to write into an {@link Effect}. The problem must be a constant of yours. */
    public static String columns(Problem problem) {
        return problem.status() + ", '" + problem.json().replace("'", "''") + "', NULL";
    }

    /** False while the effect has only begun: the status is then 0, and the body holds what is needed to carry it on. */
    public boolean isFinished() {
        return status != 0;
    }
}
