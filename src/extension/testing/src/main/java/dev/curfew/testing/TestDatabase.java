package dev.curfew.testing;

import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.postgresql.Driver;

/** A test's own view of one database, beside the service's. Each call uses a connection of its own. */
public record TestDatabase(String host, int port, String name, String user, String password) {
    private static final String OBSERVER = "observer";

    /** Ends a fault. */
    public interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    /** Takes a URL like {@code postgresql://host:port/name}, with any prefix. */
    public static TestDatabase at(String url, String user, String password) {
        URI uri = URI.create(url.substring(url.indexOf("//")));
        int port = uri.getPort() < 0 ? 5432 : uri.getPort();
        return new TestDatabase(uri.getHost(), port, uri.getPath().substring(1), user, password);
    }

    public String url() {
        return "postgresql://" + host + ":" + port + "/" + name;
    }

    /** The same database, reached through a proxy or pooler on loopback. */
    public TestDatabase through(int proxyPort) {
        return new TestDatabase("127.0.0.1", proxyPort, name, user, password);
    }

    public Connection connect() throws SQLException {
        var settings = new Properties();
        settings.putAll(Map.of("ApplicationName", OBSERVER, "user", user, "password", password));
        return new Driver().connect("jdbc:" + url(), settings); // In a @QuarkusTest, DriverManager may not know it.
    }

    public void execute(String sql, Object... parameters) {
        rows(sql, parameters);
    }

    public List<Map<String, Object>> rows(String sql, Object... parameters) {
        return Unchecked.get(() -> {
            try (var connection = connect();
                    var statement = prepare(connection, sql, parameters)) {
                var rows = new ArrayList<Map<String, Object>>();
                var result = statement.execute() ? statement.getResultSet() : null;
                while (result != null && result.next()) {
                    var row = new LinkedHashMap<String, Object>();
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.put(result.getMetaData().getColumnLabel(i), result.getObject(i));
                    }
                    rows.add(row);
                }
                return rows;
            }
        });
    }

    /** The first column, as text. */
    public List<String> column(String sql, Object... parameters) {
        return rows(sql, parameters).stream()
                .map(row -> String.valueOf(row.values().iterator().next()))
                .toList();
    }

    public long number(String sql, Object... parameters) {
        return Long.parseLong(column(sql, parameters).get(0));
    }

    /** The process ids of the service's connections that meet a condition on {@code pg_stat_activity}. */
    public List<String> backends(String condition) {
        return column("""
                SELECT pid FROM pg_stat_activity
                WHERE datname = current_database() AND backend_type = 'client backend'
                  AND application_name <> ? AND (%s) ORDER BY pid""".formatted(condition), OBSERVER);
    }

    /** Ends these backends at once, and waits until they are gone. */
    public void terminate(List<String> pids) {
        String each = " FROM unnest(string_to_array(?, ',')::int[]) pid";
        execute("SELECT pg_terminate_backend(pid)" + each, String.join(",", pids));
        execute("SELECT pg_terminate_backend(pid, 10000)" + each, String.join(",", pids));
    }

    /** How many of the service's statements wait because of {@link #slow} or {@link #hold}. */
    public int stalled() {
        return backends("wait_event = 'PgSleep' OR wait_event_type = 'Lock'").size();
    }

    /** Makes each of the service's statements sleep once as it meets a row of the table. The test's own stay quick. */
    public Hold slow(String table, Duration delay) {
        execute("""
                CREATE POLICY slow ON %1$s USING (
                    current_setting('application_name') = '%2$s' OR (SELECT pg_sleep(%3$s) IS NOT NULL));
                ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
                """.formatted(table, OBSERVER, delay.toMillis() / 1000.0));
        return () -> execute("DROP POLICY slow ON %1$s; ALTER TABLE %1$s DISABLE ROW LEVEL SECURITY".formatted(table));
    }

    /** Runs {@code LOCK TABLE} or {@code SELECT FOR UPDATE}, say, and keeps its locks until closed. */
    public Hold hold(String sql, Object... parameters) {
        return Unchecked.get(() -> {
            Connection connection = connect();
            connection.setAutoCommit(false);
            prepare(connection, sql, parameters).execute();
            return () -> Unchecked.run(() -> {
                if (!connection.isClosed()) {
                    connection.rollback();
                    connection.close();
                }
            });
        });
    }

    TestDatabase createSibling() {
        String sibling = "test_" + UUID.randomUUID().toString().replace("-", "");
        execute("CREATE DATABASE " + sibling + " TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
        return new TestDatabase(host, port, sibling, user, password);
    }

    void dropSibling(TestDatabase sibling) {
        execute("DROP DATABASE " + sibling.name + " WITH (FORCE)");
    }

    private static PreparedStatement prepare(Connection connection, String sql, Object... parameters)
            throws SQLException {
        var statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }
}
