package dev.curfew.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A PgBouncer on loopback, and the database as it is reached through it. */
public record PgBouncer(Child process, TestDatabase database) implements AutoCloseable {
    /** The program on the path, and then the one that {@code PGBOUNCER} names, if it is set. */
    public static List<String> programs() {
        String installed = Programs.require("pgbouncer");
        String other = System.getenv().getOrDefault("PGBOUNCER", "");
        return other.isEmpty() ? List.of(installed) : List.of(installed, other);
    }

    /** Runs the last of the {@link #programs}. The mode is {@code session} or {@code transaction}. */
    public static PgBouncer before(TestDatabase database, String mode, int serverConnections) {
        List<String> programs = programs();
        return before(database, programs.get(programs.size() - 1), mode, serverConnections);
    }

    /** Each setting is a further line for the section {@code [pgbouncer]}. */
    public static PgBouncer before(
            TestDatabase database, String program, String mode, int serverConnections, String... settings) {
        int port = Scratch.port();
        Path users = Scratch.file("users", "\"%s\" \"%s\"\n".formatted(database.user(), database.password()));
        Path file = Scratch.file("pgbouncer.ini", """
                [databases]
                * = host=%s port=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %s
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = %s
                default_pool_size = %s
                max_client_conn = 500
                server_login_retry = 1
                ignore_startup_parameters = extra_float_digits
                admin_users = %s
                log_connections = 0
                log_disconnections = 0
                %s
                """.formatted(
                        database.host(),
                        database.port(),
                        port,
                        users,
                        mode,
                        serverConnections,
                        database.user(),
                        String.join("\n", settings)));
        var process = new Child(new ProcessBuilder(Child.notAsRoot(program, file.toString())));
        process.await(() -> process.log().contains("process up"));
        return new PgBouncer(process, database.through(port));
    }

    /** How many clients wait inside the pooler for a server connection. It asks with {@code psql}. */
    public long waiting() {
        String console = "postgresql://%s:%s@127.0.0.1:%s/pgbouncer"
                .formatted(database.user(), database.password(), database.port());
        return Child.run(List.of(Programs.require("psql"), "-XAtc", "SHOW CLIENTS", console))
                .lines()
                .filter(client -> client.contains("|waiting|"))
                .count();
    }

    /** The timeouts that a client finds in force, on this many server connections, which it holds all at once. */
    public List<String> timeoutsOnServerConnections(int count) {
        return count == 0
                ? List.of()
                : Unchecked.get(() -> {
                    try (Connection connection = database.connect();
                            Statement sql = connection.createStatement()) {
                        sql.execute("BEGIN");
                        List<String> found = new ArrayList<>(timeoutsOnServerConnections(count - 1));
                        ResultSet rows = sql.executeQuery(
                                "SELECT setting FROM pg_settings WHERE name ~ '^(statement|lock|idle_in_transaction_session)_timeout$'");
                        while (rows.next()) {
                            found.add(rows.getString(1));
                        }
                        sql.execute("ROLLBACK");
                        return found;
                    }
                });
    }

    @Override
    public void close() {
        process.close();
    }
}
