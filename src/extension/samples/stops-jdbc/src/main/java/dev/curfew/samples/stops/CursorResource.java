package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import org.jboss.resteasy.reactive.RestQuery;

@Path("cursor")
public class CursorResource {
    @Inject
    Transactions transactions;

    /** Two pages of one row, of which the test can hold back the second. */
    @GET
    public void read(@RestQuery Run run, @RestQuery boolean pause) throws Exception {
        run.follow(() -> transactions.required(() -> {
            try (Connection connection = Db.usual().connect();
                    PreparedStatement select = connection.prepareStatement(
                            "SELECT CASE WHEN n = 2 THEN held() END FROM generate_series(1, 2) n")) {
                select.setFetchSize(1);
                try (ResultSet rows = select.executeQuery()) {
                    run.attempt("first page", rows::next);
                    if (pause) {
                        run.pause();
                    }
                    run.attempt("second page", rows::next);
                }
            }
        }));
    }
}
