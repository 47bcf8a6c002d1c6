package dev.curfew.samples.stops;

import io.quarkus.scheduler.FailedExecution;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.ScheduledExecution;
import io.quarkus.scheduler.SuccessfulExecution;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Instant;

/** A job that does nothing until its run is resumed, and is then slow once. */
@Singleton
public class Report {
    private final Run run = Run.valueOf("report");
    private volatile Instant slowOne;

    @Scheduled(identity = "report", every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    void make(ScheduledExecution execution) throws SQLException {
        if (run.isResumed() && slowOne == null) {
            slowOne = execution.getFireTime();
            Db.usual().execute(Db.SLOW);
        }
    }

    void succeeded(@Observes SuccessfulExecution event) {
        if (isSlowOne(event.getExecution())) {
            run.record("succeeded");
        }
    }

    void failed(@Observes FailedExecution event) {
        if (isSlowOne(event.getExecution())) {
            run.record("failed");
        }
    }

    private boolean isSlowOne(ScheduledExecution execution) {
        return execution.getTrigger().getId().equals("report")
                && execution.getFireTime().equals(slowOne);
    }
}
