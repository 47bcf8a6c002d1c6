package dev.curfew.testing.dev;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.postgresql.ds.PGSimpleDataSource;

/** An empty database: on the server at {@code TEST_DATABASE_URL}, or else on an embedded one that ends with the JVM. */
final class DevDatabase {
    private DevDatabase() {}

    /** Returns its URL. */
    static String start() {
        try {
            String installed = System.getenv("TEST_DATABASE_URL");
            return installed == null || installed.isEmpty() ? embedded() : createOn(URI.create(installed));
        } catch (IOException | SQLException e) {
            throw new IllegalStateException("Cannot prepare PostgreSQL.", e);
        }
    }

    private static String embedded() throws IOException, SQLException {
        EmbeddedPostgres server = EmbeddedPostgres.builder()
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setOutputRedirector(Redirect.DISCARD)
                .setErrorRedirector(Redirect.DISCARD)
                .start();
        try (Connection connection = server.getPostgresDatabase().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE ROLE curfew LOGIN");
            statement.execute("CREATE DATABASE curfew OWNER curfew");
        }
        return "postgresql://curfew@127.0.0.1:" + server.getPort() + "/curfew";
    }

    private static String createOn(URI server) throws SQLException {
        String name = "curfew_" + UUID.randomUUID().toString().replace("-", "");
        String[] login = server.getUserInfo().split(":", 2);
        var jdbc = new PGSimpleDataSource();
        jdbc.setUrl("jdbc:postgresql://" + server.getRawAuthority().replaceFirst(".*@", "") + server.getRawPath());
        jdbc.setUser(login[0]);
        jdbc.setPassword(login.length > 1 ? login[1] : "");
        Connection connection = jdbc.getConnection();
        connection.createStatement().execute("CREATE DATABASE " + name + " TEMPLATE template0 ENCODING 'UTF8'");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (connection) {
                connection.createStatement().execute("DROP DATABASE " + name + " WITH (FORCE)");
            } catch (SQLException e) {
                System.err.println("Cannot drop " + name + ": " + e.getMessage());
            }
        }));
        return server.resolve("/" + name).toString();
    }
}
