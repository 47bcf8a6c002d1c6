package dev.curfew.samples.stops.api;

import dev.curfew.deadline.Deadline;
import dev.curfew.samples.stops.Db;
import dev.curfew.samples.stops.Run;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.sql.SQLException;

/** Is slow once, when its run is resumed. */
@Singleton
public class NamedJob {
    @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    @Deadline(name = "stocktake", limit = "300ms")
    void tick() throws SQLException {
        Run run = Run.valueOf("named");
        if (run.isResumed() && run.events().isEmpty()) {
            run.record("ran");
            Db.usual().execute(Db.SLOW);
        }
    }
}
