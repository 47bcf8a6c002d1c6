package dev.curfew.outbound;

import dev.curfew.deadline.Task;
import io.smallrye.mutiny.Uni;

/** Another service, called under the current scope's deadline. Get one from {@link Downstreams}. */
public final class Downstream {
    final Peer peer;
    final Route route;

    Downstream(Peer peer, Route route) {
        this.peer = peer;
        this.route = route;
    }

    /**
     * Yields a reply that the call expects, retrying where that is safe. Otherwise it fails with a 502, 503 or 504
     * {@code Problem}, while the safety margin is still left for a fallback.
     */
    public Uni<Reply> send(Call call) {
        return Task.uni(() -> new Delivery(peer, route, call));
    }

    /** False while its circuit breaker is open, which it stays until a call succeeds. One a second is let through. */
    public boolean isAvailable() {
        return peer.breaker.level() == 0;
    }
}
