package dev.curfew.samples.stops;

import io.quarkus.scheduler.Scheduled;
import java.sql.SQLException;

public final class StaticJob {
    private StaticJob() {}

    @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    static void tick() throws SQLException {
        Run run = Run.valueOf("static");
        if (run.isResumed() && run.events().isEmpty()) {
            Db.usual().write(run, "tick");
            run.record("ran");
        }
    }
}
