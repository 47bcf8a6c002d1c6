package dev.curfew.internal.client;

import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Fails calls fast while a downstream is down. It opens when 14 of the last 16 attempts have failed, which 30% of random
 * failures next to never does, and then lets one through each second until one succeeds. Timeouts must also have gone on
 * for 2.5 s with no success: a pause, a cold start or one locked row makes many, while other calls are answered.
 */
final class CircuitBreaker {
    private static final Logger LOG = Logger.getLogger(CircuitBreaker.class);
    private static final int MOST = 14;
    private static final long PAUSE_NANOS = 1_000_000_000;
    private static final long PATIENCE_NANOS = 2_500_000_000L;

    enum Health {
        SUCCESS,
        FAILURE,
        NEUTRAL
    }

    /** One stretch in one state. An attempt reports to the stretch that admitted it, so a late one changes nothing. */
    static final class Period {
        private final boolean closed;
        private final long startNanos;
        private long reportedNanos;
        private boolean probing;

        /** One bit for each of the last attempts. */
        private int failures;

        private long failingSinceNanos;

        private Period(boolean closed, long startNanos) {
            this.startNanos = startNanos;
            this.closed = closed;
            this.failingSinceNanos = startNanos;
        }
    }

    private final String name;
    private final LongSupplier clock;
    private Period period;

    CircuitBreaker(String name, LongSupplier clock) {
        this.clock = clock;
        this.period = new Period(true, clock.getAsLong());
        this.name = name;
    }

    /** Null if the attempt may not be made. Otherwise it must be reported, however it ends. */
    synchronized @Nullable Period admit() {
        int level = level();
        Period now = period;
        if (level == 2 || now.probing) {
            return null;
        }
        now.probing = !now.closed;
        return now;
    }

    synchronized void report(Period admitted, Health health, long begunNanos, boolean timedOut) {
        admitted.probing = false;
        if (health == Health.NEUTRAL || !admitted.equals(period)) {
            return;
        }
        admitted.failures = (admitted.failures << 1 | (health == Health.FAILURE ? 1 : 0)) & 0xffff;
        int count = Integer.bitCount(admitted.failures);
        if (health == Health.SUCCESS) {
            admitted.failingSinceNanos = clock.getAsLong();
        } else if ((admitted.failures & 0b10) == 0 && begunNanos - admitted.failingSinceNanos > 0) {
            admitted.failingSinceNanos = begunNanos; // The first failure since a success.
        }
        if (!admitted.closed || (count >= MOST && health == Health.FAILURE && !timedOut)) {
            change(health == Health.SUCCESS, clock.getAsLong());
        }
        admitted.reportedNanos = clock.getAsLong();
    }

    private void change(boolean closed, long startNanos) {
        if (closed != period.closed) {
            LOG.warnf("The circuit breaker for %s is now %s", name, closed ? "CLOSED" : "OPEN");
        }
        period = new Period(closed, startNanos);
    }

    /** 0 closed, 1 half-open, 2 open. */
    synchronized int level() {
        long dueNanos = period.failingSinceNanos + PATIENCE_NANOS;
        if (period.closed
                && (period.failures & 1) == 1
                && Integer.bitCount(period.failures) >= MOST
                && clock.getAsLong() - dueNanos >= 0) {
            change(false, dueNanos - period.reportedNanos > 0 ? dueNanos : period.reportedNanos);
        }
        Period now = period;
        return now.closed ? 0 : clock.getAsLong() - now.startNanos > PAUSE_NANOS ? 1 : 2;
    }
}
