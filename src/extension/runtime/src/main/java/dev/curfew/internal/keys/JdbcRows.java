package dev.curfew.internal.keys;

import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs the statements of a {@link KeyClient} on the default JDBC datasource, and so in this thread's transaction if it has one. */
@Singleton
public final class JdbcRows {
    private static final Pattern PARAMETER = Pattern.compile("\\?(\\d+)");

    private static final String TABLE = "idempotency_keys";
    private static final String SCHEMA =
            "SELECT CAST(CAST(relnamespace AS regnamespace) AS text) FROM pg_class WHERE oid = 'idempotency_keys'::regclass";

    /** JDBC's parameters have no numbers, so this has the value's index for each. */
    private record Positional(String sql, List<Integer> order) {
        static Positional of(String numbered) {
            return new Positional(
                    PARAMETER.matcher(numbered).replaceAll("?"),
                    PARAMETER
                            .matcher(numbered)
                            .results()
                            .map(found -> Integer.parseInt(found.group(1)) - 1)
                            .toList());
        }
    }

    private final Map<String, Positional> known = new ConcurrentHashMap<>();
    private final DataSource source;
    private volatile String table = TABLE;

    JdbcRows(DataSource source) {
        this.source = source;
    }

    /** Once the table is made, it goes by its full name: Hibernate leaves a tenant's schema set on a pooled connection. */
    void pinSchema(@Observes @Priority(KeyTable.PRIORITY + 2) StartupEvent start) throws SQLException {
        table = all(SCHEMA).get(0)[0] + "." + TABLE;
        known.clear();
    }

    /** There are none if the statement has met a commit that its snapshot does not show. */
    public List<@Nullable String[]> all(String sql, @Nullable String... values) throws SQLException {
        Positional positional = known.computeIfAbsent(sql, first -> Positional.of(sql.replace(TABLE, table)));
        List<@Nullable String[]> rows = new ArrayList<>(1);
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement(positional.sql())) {
            for (int i = 0; i < positional.order().size(); i++) {
                statement.setString(i + 1, values[positional.order().get(i)]);
            }
            try (ResultSet result = statement.execute() ? statement.getResultSet() : null) {
                while (result != null && result.next()) {
                    var row = new String[result.getMetaData().getColumnCount()];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = result.getString(i + 1);
                    }
                    rows.add(row);
                }
            }
        } catch (SQLException e) {
            if (!KeySql.SERIALIZATION_FAILURE.equals(e.getSQLState())) {
                throw e;
            }
        }
        return rows;
    }
}
