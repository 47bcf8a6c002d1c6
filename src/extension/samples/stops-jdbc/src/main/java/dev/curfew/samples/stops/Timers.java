package dev.curfew.samples.stops;

import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicBoolean;

@Singleton
public class Timers {
    @Inject
    Vertx vertx;

    /** Once the run is resumed, tries to write on each tick until that succeeds. */
    void writeOnceResumed(Run run) {
        var busy = new AtomicBoolean();
        vertx.setPeriodic(100, timer -> {
            if (run.isResumed() && busy.compareAndSet(false, true)) {
                vertx.executeBlocking(
                                () -> {
                                    Db.usual().write(run, "tick");
                                    return vertx.cancelTimer(timer);
                                },
                                false)
                        .onFailure(failure -> {
                            run.record("tick failed");
                            busy.set(false);
                        });
            }
        });
    }
}
