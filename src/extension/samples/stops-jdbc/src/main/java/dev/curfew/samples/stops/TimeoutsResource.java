package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;

/** Reads and changes the timeouts of a connection. */
@Path("timeouts")
public class TimeoutsResource {
    @Inject
    Transactions transactions;

    /** The statement's and the idle transaction's, in milliseconds. */
    @GET
    public String inForce(@RestQuery Db db, @RestQuery boolean transaction) throws Exception {
        var found = new StringBuilder();
        transactions.requiredIf(
                transaction, () -> found.append(db.execute("SELECT timeout_ms() || ' ' || idle_timeout_ms()")));
        return found.toString();
    }

    @GET
    @Path("put-back")
    public void putBack(@RestQuery Db db, @RestQuery boolean transaction, @RestQuery boolean functions)
            throws Exception {
        transactions.requiredIf(transaction, () -> {
            try (Connection connection = db.connect()) {
                String shown = Db.execute(
                        connection,
                        functions ? "SELECT current_setting('statement_timeout')" : "SHOW statement_timeout");
                for (String value : List.of("80s", shown)) {
                    Db.execute(
                            connection,
                            functions
                                    ? "SELECT set_config('statement_timeout', '" + value + "', false)"
                                    : "SET statement_timeout = '" + value + "'");
                }
            }
        });
    }
}
