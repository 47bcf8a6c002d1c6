package dev.curfew.internal.client;

import java.util.function.LongSupplier;

/** Keeps retries to a tenth of the calls plus ten a second, with at most 100 saved up. */
final class RetryBudget {
    private static final double PER_CALL = 0.1;
    private static final double PER_SECOND = 10;
    private static final double MOST = 10 * PER_SECOND;

    private final LongSupplier nanos;
    private long earnedUntil;
    private double retries = MOST;

    RetryBudget(LongSupplier nanos) {
        this.nanos = nanos;
        this.earnedUntil = nanos.getAsLong();
    }

    synchronized void countCall() {
        retries = Math.min(MOST, retries + PER_CALL);
    }

    synchronized boolean spend() {
        boolean allowed = available() >= 1;
        if (allowed) {
            retries--;
        }
        return allowed;
    }

    synchronized double available() {
        long now = nanos.getAsLong();
        retries = Math.min(MOST, retries + PER_SECOND * (double) (now - earnedUntil) / 1e9);
        earnedUntil = now;
        return retries;
    }
}
