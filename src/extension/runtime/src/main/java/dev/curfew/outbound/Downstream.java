package dev.curfew.outbound;

import io.smallrye.mutiny.Uni;

/** Another service, called under the current scope's deadline. Get one from {@link Downstreams}. */
public interface Downstream {
    /**
     * Yields a reply that the call expects, retrying where that is safe. Otherwise it fails with a 502, 503 or 504
     * {@code Problem}, while the safety margin is still left for a fallback.
     */
    Uni<Reply> send(Call call);

    /** False while its circuit breaker is open, which it stays until a call succeeds. One a second is let through. */
    boolean isAvailable();
}
