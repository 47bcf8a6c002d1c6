package dev.curfew.internal.scope;

import dev.curfew.deadline.Stage;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One service on the path of a request that has run out of time.
 *
 * @param stage the one that it ended in, or empty if its answer has not come
 * @param spentMs by stage. Like the operation and the budget, it is known only if the service trusts its callers
 */
public record Hop(String service, String operation, String stage, long budgetMs, Map<String, Long> spentMs) {
    /** A callee's words go into our log and our answer, so only a few plain names are taken. */
    private static final int MOST_HOPS = 10;

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.:/ -]{1,100}");

    public static Hop silent(String service) {
        return endedIn(service, "");
    }

    public static Hop endedIn(String service, String stage) {
        return new Hop(service, "", plain(stage), 0, Map.of());
    }

    /** What the body of a callee's 504 says. It may be anything. */
    public static List<Hop> of(String callee, String body) {
        try {
            var problem = new JsonObject(body);
            JsonArray path = problem.getJsonArray("path", JsonArray.of());
            return path.isEmpty()
                    ? List.of(endedIn(callee, problem.getString("stage", "a 504")))
                    : IntStream.range(0, Math.min(path.size(), MOST_HOPS))
                            .mapToObj(at -> of(path.getJsonObject(at)))
                            .toList();
        } catch (RuntimeException notOurs) {
            return List.of(endedIn(callee, "a 504"));
        }
    }

    private static Hop of(JsonObject hop) {
        JsonObject given = hop.getJsonObject("spentMs", JsonObject.of());
        Map<String, Long> spentMs = new LinkedHashMap<>();
        Stream.of(Stage.values())
                .map(Stage::label)
                .filter(given::containsKey)
                .forEach(stage -> spentMs.put(stage, given.getLong(stage)));
        return new Hop(
                plain(hop.getString("service")),
                plain(hop.getString("operation")),
                plain(hop.getString("stage")),
                hop.getLong("budgetMs", 0L),
                spentMs);
    }

    private static String plain(@Nullable String name) {
        return name != null && NAME.matcher(name).matches() ? name : "";
    }

    /** As maps, which the application's JSON settings leave as they are. */
    public static List<Map<String, Object>> json(List<Hop> path) {
        return path.stream().map(Hop::json).toList();
    }

    private Map<String, Object> json() {
        Map<String, Object> members = new LinkedHashMap<>();
        members.put("service", service);
        members.put("stage", stage);
        if (!operation.isEmpty()) {
            members.put("operation", operation);
            members.put("budgetMs", budgetMs);
            members.put("spentMs", spentMs);
        }
        return members;
    }

    /** As in {@code shop/checkout ended in downstream (of 950 ms: handler 3, downstream 897) > stock did not answer}. */
    static String text(List<Hop> path) {
        return path.stream().map(Hop::text).collect(Collectors.joining(" > "));
    }

    private String text() {
        if (operation.isEmpty()) {
            return service + (stage.isEmpty() ? " did not answer" : " ended in " + stage);
        }
        return spentMs.entrySet().stream()
                .map(spent -> spent.getKey() + " " + spent.getValue())
                .collect(Collectors.joining(
                        ", ",
                        service + "/" + operation + " ended in " + stage + " (of " + budgetMs
                                + (spentMs.isEmpty() ? " ms" : " ms: "),
                        ")"));
    }
}
