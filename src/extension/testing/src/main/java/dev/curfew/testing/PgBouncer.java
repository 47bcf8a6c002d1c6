package dev.curfew.testing;

import java.nio.file.Path;

/** An installed PgBouncer on loopback. {@code PGBOUNCER} may name another program than the one on the path. */
public record PgBouncer(Child process, TestDatabase database) implements AutoCloseable {
    /** The mode is {@code session} or {@code transaction}. */
    public static PgBouncer before(TestDatabase database, String mode, int serverConnections) {
        int port = Scratch.port();
        Path users = Scratch.file("users", "\"%s\" \"%s\"\n".formatted(database.user(), database.password()));
        Path settings = Scratch.file(
                "pgbouncer.ini", """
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
                ignore_startup_parameters = extra_float_digits
                log_connections = 0
                log_disconnections = 0
                """.formatted(database.host(), database.port(), port, users, mode, serverConnections));
        String program =
                System.getenv("PGBOUNCER") != null ? System.getenv("PGBOUNCER") : Programs.require("pgbouncer");
        var process = new Child(new ProcessBuilder(Child.notAsRoot(program, settings.toString())));
        process.await(() -> process.log().contains("process up"));
        return new PgBouncer(process, database.through(port));
    }

    @Override
    public void close() {
        process.close();
    }
}
