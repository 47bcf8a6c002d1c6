package dev.curfew.outbound;

import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;

/**
 * Which of a downstream's connections may be used again. A balancer of connections, as a Kubernetes Service is, picks
 * a pod only when one is opened. So connections are renewed often, for a new pod to get its share, and one that has
 * failed is dropped. While some fail, the rest are kept longer, since they lead to the pods that work.
 */
final class Links {
    private static final long SECOND = 1_000_000_000;

    /** Each renewal meets a sick pod again, so it waits as long as a new pod can, which has its share within 10 s. */
    private static final long KEPT_NANOS = 8 * SECOND;

    private static final int BUSY_USES = 20;

    private volatile long staleBeforeNanos = System.nanoTime();
    private volatile long troubleNanos = System.nanoTime() - 10 * SECOND;

    private volatile long droppedNanos = troubleNanos;
    private volatile long renewedNanos = troubleNanos;

    /** If not, the connection is closed, and the request must ask for another. It may have written nothing yet. */
    boolean mayUse(Link link, HttpClientRequest request) {
        if (link.failed || isStale(link)) {
            request.connection().close();
            return false;
        }
        link.onAbandoned = this::abandoned;
        long now = System.nanoTime();
        if (link.isHttp1()
                && now - link.openedNanos > oldestNanos(now - troubleNanos, now - renewedNanos, link.uses.get())) {
            renewedNanos = now;
            request.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
        return true;
    }

    /**
     * The age at which a connection is renewed. Quick calls need only a few connections, which would leave each pod's
     * share to a few draws. So a busy one goes at any age if no other has just gone.
     */
    static long oldestNanos(long sinceTroubleNanos, long sinceRenewalNanos, int uses) {
        if (sinceTroubleNanos < KEPT_NANOS) {
            return KEPT_NANOS;
        }
        return uses < BUSY_USES ? 5 * SECOND : sinceRenewalNanos < SECOND / 10 ? SECOND : 0;
    }

    /**
     * One pod may be too busy while the others have room. Few connections are dropped for that, since new ones would add
     * to the load if all pods are busy.
     */
    void refused(Link link) {
        long now = System.nanoTime();
        if (now - droppedNanos > SECOND / 50) {
            droppedNanos = now;
            link.failed = true;
        }
    }

    /** Whether it has been silent since another one, which was found dead, last worked. */
    boolean isStale(Link link) {
        return link.answeredNanos - staleBeforeNanos < 0;
    }

    /** Connections tend to go stale together, so one that was dead condemns all that have been silent for as long. */
    void failed(Link link, boolean answered) {
        link.failed = true;
        troubleNanos = System.nanoTime();
        if (!answered && link.uses.get() > 1) {
            condemn(link.sentNanos);
        }
    }

    /**
     * A caller in a hurry gives up before a dead connection counts as failed. That proves little, so it condemns only
     * those that have been idle for a while, which a busy pool does not miss.
     */
    private void abandoned(Link link) {
        if (link.uses.get() > 1) {
            condemn(link.sentNanos - SECOND);
        }
    }

    private synchronized void condemn(long silentSinceNanos) {
        if (silentSinceNanos - staleBeforeNanos > 0) {
            staleBeforeNanos = silentSinceNanos;
        }
    }

    /** An attempt was overtaken by its hedge. */
    void lostRace() {
        troubleNanos = System.nanoTime();
    }
}
