package dev.curfew.samples.stops;

import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import javax.sql.DataSource;

@Singleton
public record RecordJob(DataSource source) {
    @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    void tick() throws SQLException {
        Run run = Run.valueOf("record");
        if (run.isResumed() && run.events().isEmpty()) {
            new Db(source).write(run, "tick");
            run.record("ran");
        }
    }
}
