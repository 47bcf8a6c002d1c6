package dev.curfew.policy.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.runtime.util.ClassPathUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Tells that there is nothing to migrate, in a fraction of the time that Flyway takes to. Any doubt is left to Flyway. */
final class MigrationHistory {
    private record Script(String name, int checksum) {}

    private MigrationHistory() {}

    static boolean hasAll(Connection connection, @Nullable String schema, String... folders) {
        try {
            Set<Script> wanted = new HashSet<>();
            for (String folder : folders) {
                ClassPathUtils.consumeAsPaths(folder, root -> list(root, wanted));
            }
            return !wanted.isEmpty() && applied(connection, schema).containsAll(wanted);
        } catch (SQLException | IOException | UncheckedIOException doubt) {
            return false;
        }
    }

    private static void list(Path root, Set<Script> into) {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                var checksum = new CRC32();
                Files.readAllLines(file).forEach(line -> checksum.update(line.getBytes(UTF_8)));
                into.add(new Script(root.relativize(file).toString(), (int) checksum.getValue()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Set<Script> applied(Connection connection, @Nullable String schema) throws SQLException {
        String table = connection
                        .unwrap(PGConnection.class)
                        .escapeIdentifier(schema != null ? schema : String.valueOf(connection.getSchema()))
                + ".flyway_schema_history";
        Set<Script> scripts = new HashSet<>();
        try (Statement sql = connection.createStatement()) {
            ResultSet rows = sql.executeQuery("""
                    SELECT script, checksum FROM %1$s
                    WHERE version IS NOT NULL AND NOT EXISTS (SELECT FROM %1$s WHERE NOT success OR type = 'DELETE')""".formatted(table));
            while (rows.next()) {
                scripts.add(new Script(rows.getString(1), rows.getInt(2)));
            }
        }
        return scripts;
    }
}
