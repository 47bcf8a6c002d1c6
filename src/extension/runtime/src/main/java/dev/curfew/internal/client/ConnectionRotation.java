package dev.curfew.internal.client;

import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import java.util.function.LongSupplier;

/**
 * Which of a downstream's connections may be used again. A balancer of connections, as a Kubernetes Service is, picks
 * a pod only when one is opened. So connections are renewed often, for a new pod to get its share, and one that has
 * failed is dropped. While some fail, the rest are kept longer, since they lead to the pods that work.
 */
final class ConnectionRotation {
    private static final long SECOND = 1_000_000_000;

    /** Each renewal meets a sick pod again, so it waits as long as a new pod can, which has its share within 10 s. */
    private static final long KEPT_NANOS = 8 * SECOND;

    private static final int BUSY_USES = 20;

    private final LongSupplier clock;
    private volatile long staleBeforeNanos;
    private volatile long troubleNanos;
    private volatile long droppedNanos;
    private volatile long renewedNanos;

    ConnectionRotation(LongSupplier clock) {
        this.clock = clock;
        staleBeforeNanos = clock.getAsLong();
        troubleNanos = staleBeforeNanos - 10 * SECOND;
        droppedNanos = troubleNanos;
        renewedNanos = troubleNanos;
    }

    /** If not, the connection is closed, and the request must ask for another. It may have written nothing yet. */
    boolean mayUse(ClientConnection connection, HttpClientRequest request) {
        if (connection.failed || isStale(connection)) {
            request.connection().close();
            return false;
        }
        connection.onAbandoned = this::abandoned;
        long now = clock.getAsLong();
        if (connection.isHttp1()
                && now - connection.openedNanos
                        > oldestNanos(now - troubleNanos, now - renewedNanos, connection.uses.get())) {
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
    void refused(ClientConnection connection) {
        long now = clock.getAsLong();
        if (now - droppedNanos > SECOND / 50) {
            droppedNanos = now;
            connection.failed = true;
        }
    }

    /** Whether it has been silent since another one, which was found dead, last worked. */
    boolean isStale(ClientConnection connection) {
        return connection.answeredNanos - staleBeforeNanos < 0;
    }

    /** Connections tend to go stale together, so one that was dead condemns all that have been silent for as long. */
    void failed(ClientConnection connection, boolean answered) {
        connection.failed = true;
        troubleNanos = clock.getAsLong();
        if (!answered && connection.uses.get() > 1) {
            condemn(connection.sentNanos);
        }
    }

    /**
     * A caller in a hurry gives up before a dead connection counts as failed. That proves little, so it condemns only
     * those that have been idle for a while, which a busy pool does not miss.
     */
    private void abandoned(ClientConnection connection) {
        if (connection.uses.get() > 1) {
            condemn(connection.sentNanos - SECOND);
        }
    }

    private synchronized void condemn(long silentSinceNanos) {
        if (silentSinceNanos - staleBeforeNanos > 0) {
            staleBeforeNanos = silentSinceNanos;
        }
    }

    /** An attempt was overtaken by its hedge. */
    void lostRace() {
        troubleNanos = clock.getAsLong();
    }
}
