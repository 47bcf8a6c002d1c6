package dev.curfew.samples.jdbc;

import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.SQLException;

/** Work that cannot run in a transaction, and work that has no caller. */
@Path("/maintenance")
public class MaintenanceResource {
    @Inject
    JdbcResource jdbc;

    @POST
    @Path("vacuum")
    public void vacuum() throws SQLException {
        jdbc.run("VACUUM pg_catalog.pg_am");
    }

    @Scheduled(every = "${sweep.every:off}", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    @Transactional
    void sweep() throws SQLException {
        jdbc.insert("swept", 0);
        jdbc.sleep(90);
    }

    @Scheduled(every = "${sweep.every:off}", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    void report() throws SQLException {
        jdbc.run("INSERT INTO note (name) SELECT 'report ' || current_setting('statement_timeout') FROM pg_sleep(1)");
    }
}
