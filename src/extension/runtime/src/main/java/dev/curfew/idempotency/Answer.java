package dev.curfew.idempotency;

import dev.curfew.problem.Problem;
import io.vertx.core.json.Json;
import io.vertx.sqlclient.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a key's request was answered with, in the form in which it is stored. An endpoint can return it. */
public record Answer(int status, String body, @Nullable String location, boolean replayed) {
    /** These say nothing final about the request, and nor does any status from 499 on. */
    static final List<Integer> NEVER_STORED = List.of(400, 401, 403, 408, 425, 429);

    private static final int UNFINISHED = 0;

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

    static Answer from(Row row, boolean replayed) {
        Integer status = row.getInteger(0);
        return new Answer(status == null ? UNFINISHED : status, row.getString(1), row.getString(2), replayed);
    }

    static boolean isStored(int status) {
        return status < 499 && !NEVER_STORED.contains(status);
    }

    /** False while the effect has only begun: the body then holds what is needed to carry it on. */
    public boolean isFinished() {
        return status != UNFINISHED;
    }
}
