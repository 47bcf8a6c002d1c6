package dev.curfew.samples.load;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Runs a statement on a connection from Agroal. */
@ApplicationScoped
class Jdbc {
    @Inject
    DataSource source;

    String run(String sql, Object... parameters) throws SQLException {
        try (var connection = source.getConnection();
                var statement = connection.prepareStatement(sql.replaceAll("\\$\\d", "?"))) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            statement.execute();
            return "done";
        }
    }
}
