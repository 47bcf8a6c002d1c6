package dev.curfew.samples.stops;

import io.agroal.api.AgroalPoolInterceptor;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.SQLException;

@Singleton
@io.quarkus.agroal.DataSource("wiped")
public class Wiper implements AgroalPoolInterceptor {
    @Override
    public void onConnectionAcquire(Connection connection) {
        try {
            Db.execute(connection, "RESET ALL");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
