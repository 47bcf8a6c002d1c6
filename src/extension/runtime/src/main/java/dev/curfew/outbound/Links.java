package dev.curfew.outbound;

import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Which of a downstream's connections may be used again. A balancer of connections, as a Kubernetes Service is, picks
 * a pod only when one is opened. So connections are renewed often, for a new pod to get its share, and one that has
 * failed is dropped. While some fail, the rest are kept, since they lead to the pods that work.
 */
final class Links {
    private static final long SECOND = 1_000_000_000;

    private volatile long staleBeforeNanos = System.nanoTime();
    private volatile long troubleNanos = System.nanoTime() - 10 * SECOND;

    /** Null if the request's connection has been closed, and it must ask for another. Nothing may be written yet. */
    @Nullable
    Link take(HttpClientRequest request) {
        Link link = Link.of(request.connection());
        if (link == null || link.failed || link.answeredNanos - staleBeforeNanos < 0) {
            request.connection().close();
            return null;
        }
        long now = System.nanoTime();
        if (now - troubleNanos > 5 * SECOND && now - link.openedNanos > (link.uses >= 20 ? SECOND : 5 * SECOND)) {
            request.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
        return link;
    }

    /** Connections tend to go stale together, so one that was dead condemns all that have been silent for as long. */
    void failed(Link link, boolean answered) {
        link.failed = true;
        troubleNanos = System.nanoTime();
        if (!answered && link.uses > 1) {
            staleBeforeNanos = link.sentNanos;
        }
    }

    /** An attempt was overtaken by its hedge. */
    void lostRace() {
        troubleNanos = System.nanoTime();
    }
}
