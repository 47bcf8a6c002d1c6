package dev.curfew.internal.reactive;

import dev.curfew.internal.sql.SqlText;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The two statements of a look-up: for one key, and for an array of keys. */
final class LookupSql {
    private static final Map<Class<?>, String> TYPES = Map.of(
            String.class,
            "text",
            UUID.class,
            "uuid",
            Long.class,
            "bigint",
            Integer.class,
            "integer",
            Boolean.class,
            "boolean");

    /** One command, so that a pooler keeps it on one backend. A type without its length compares whole values. */
    private static final String PROBE = """
            PREPARE %1$s AS %2$s
            ; SELECT format_type(type, -1) FROM pg_prepared_statements, unnest(parameter_types) WITH ORDINALITY AS each (type, place)
            WHERE name = '%1$s' ORDER BY place; DEALLOCATE %1$s""";

    /** A string is left to take the type of what it is compared with. */
    final String alone;

    private final String query;
    private final List<Class<?>> types;
    private volatile @Nullable String shared;

    LookupSql(String sql, List<Class<?>> types) {
        this.query = sql.strip().replaceFirst(";$", "");
        this.types = types;
        Map<String, String> cast = new HashMap<>();
        for (int i = 1; i <= types.size(); i++) {
            if (types.get(i - 1) != String.class) {
                cast.put("$" + i, "($" + i + "::" + TYPES.get(types.get(i - 1)) + ")");
            }
        }
        alone = SqlText.replace(query, cast);
        shared = types.contains(String.class) ? null : forArrays(List.of());
    }

    static boolean canShare(Class<?> part) {
        return TYPES.containsKey(part);
    }

    /** Whether {@link #shared} has its answer at hand. */
    boolean isKnown() {
        return shared != null;
    }

    /** The statement for arrays. The first time, Postgres is asked what types the strings take. */
    Future<String> shared(Function<String, Future<RowSet<Row>>> ask) {
        String known = shared;
        if (known != null) {
            return Future.succeededFuture(known);
        }
        String name = "curfew_" + UUID.randomUUID().toString().replace("-", "");
        return ask.apply(PROBE.formatted(name, alone))
                .map(results -> forArrays(
                        results.next().stream().map(row -> row.getString(0)).toList()))
                .recover(failure -> SqlFailures.state(failure).matches("42P08|42P18")
                        ? Future.succeededFuture(forArrays(List.of())) // Nothing gives it a type, so it is text.
                        : Future.failedFuture(failure))
                .onSuccess(found -> shared = found);
    }

    /** The arrays are hidden from the planner, which would otherwise plan anew for each length. */
    private String forArrays(List<String> parameterTypes) {
        Map<String, String> each = new HashMap<>();
        var arrays = new StringJoiner(", ");
        var names = new StringJoiner(", ");
        for (int i = 1; i <= types.size(); i++) {
            String part = "curfew_keys.curfew_" + i;
            each.put("$" + i, i <= parameterTypes.size() ? "(" + part + "::" + parameterTypes.get(i - 1) + ")" : part);
            arrays.add("(SELECT $" + i + "::" + TYPES.get(types.get(i - 1)) + "[])");
            names.add("curfew_" + i);
        }
        return "SELECT found.*, curfew_place FROM unnest(" + arrays + ") WITH ORDINALITY AS curfew_keys (" + names
                + ", curfew_place), LATERAL (SELECT * FROM (" + SqlText.replace(query, each)
                + "\n) AS one LIMIT 1) AS found";
    }
}
