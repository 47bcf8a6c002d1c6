package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.mutiny.sqlclient.SqlClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** The things that a request can be waiting for when it is stopped. Each lasts until the test ends it. */
@Singleton
public class Waits {
    private static final String GATE = "SELECT pass_gate(1)";

    public enum Kind {
        QUERY,
        CALL,
        TIMER
    }

    @Inject
    Journal journal;

    @Inject
    Vertx vertx;

    @RestClient
    Partner partner;

    public Uni<Void> on(SqlClient client, Kind kind, String id) {
        return switch (kind) {
            case QUERY -> client.query(GATE).execute().replaceWithVoid();
            case CALL -> partner.read(id).replaceWithVoid();
            case TIMER -> timer(id);
        };
    }

    public Uni<Void> inSession(Kind kind, String id) {
        return kind != Kind.QUERY
                ? on(null, kind, id)
                : Panache.getSession()
                        .chain(session ->
                                session.createNativeQuery(GATE, Integer.class).getSingleResult())
                        .replaceWithVoid();
    }

    /** Ends once the journal says "resume". */
    public Uni<Void> timer(String id) {
        return Uni.createFrom().emitter(done -> {
            long timer = vertx.setPeriodic(20, tick -> {
                if (journal.read(id).contains("resume")) {
                    done.complete(null);
                }
            });
            done.onTermination(() -> vertx.cancelTimer(timer));
            journal.add(id, "paused");
        });
    }
}
