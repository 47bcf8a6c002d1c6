package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Timeout;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import jakarta.inject.Singleton;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Holds calls, with no connection to the database, until it is told to let them go. */
@Singleton
@Path("/waiting-room")
public class WaitingRoom {
    private final Queue<UniEmitter<? super Timeout>> arrived = new ConcurrentLinkedQueue<>();

    Uni<Timeout> enter() {
        return Uni.createFrom().<Timeout>emitter(call -> arrived.add(call));
    }

    @GET
    public int arrivals() {
        return arrived.size();
    }

    @DELETE
    public void release() {
        for (var next = arrived.poll(); next != null; next = arrived.poll()) {
            next.complete(Timeout.getDefaultInstance());
        }
    }
}
