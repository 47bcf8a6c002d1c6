package dev.curfew.internal.scope;

import dev.curfew.internal.telemetry.OperationMeters;

/** Under {@code observe}: whether one request or run would have been stopped, and how long it has worked since. */
final class Observation {
    private final OperationMeters meters;
    private boolean ended;
    private boolean stopped;

    /** Its deadline, and once it would have been stopped, the moment up to which its time has been counted. */
    private long sinceNanos;

    Observation(OperationMeters meters, long deadlineNanos) {
        this.meters = meters;
        this.sinceNanos = deadlineNanos;
    }

    /** It has been answered, or its caller has left. Only the first call counts. */
    synchronized void end(boolean hungUp, long now) {
        boolean expired = now - sinceNanos >= 0;
        if (!ended && (expired || hungUp)) {
            stopped = true;
            sinceNanos = expired ? sinceNanos : now;
            meters.recordWouldStop(expired);
            worked(now);
        }
        ended = true;
    }

    /** Some of its work has lasted until now. */
    synchronized void worked(long now) {
        if (stopped && now - sinceNanos > 0) {
            meters.recordWaste(now - sinceNanos);
            sinceNanos = now;
        }
    }
}
