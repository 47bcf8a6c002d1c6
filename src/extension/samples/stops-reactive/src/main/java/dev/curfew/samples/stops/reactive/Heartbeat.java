package dev.curfew.samples.stops.reactive;

import io.vertx.core.Vertx;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Sets a timer when it is first used. Each beat is a statement and a call. */
@ApplicationScoped
public class Heartbeat {
    @Inject
    Vertx vertx;

    @Inject
    Pool pool;

    @Inject
    Journal journal;

    @RestClient
    Partner partner;

    private long timer;
    private volatile String id = "";

    @PostConstruct
    void start() {
        timer = vertx.setPeriodic(
                100,
                tick -> pool.query("SELECT 1")
                        .execute()
                        .chain(() -> partner.write("heartbeat"))
                        .subscribe()
                        .with(answer -> journal.add(id, "beat"), failure -> journal.add(id, "missed a beat")));
    }

    @PreDestroy
    void stop() {
        vertx.cancelTimer(timer);
    }

    void reportTo(String journalId) {
        id = journalId;
    }
}
