package dev.curfew.samples.stops;

import java.time.Duration;

/** The two ways in which a request with a deadline stops. */
enum Stop {
    HANG_UP,
    EXPIRY;

    /** A budget that a test waits out, and that lets a warm request reach its point on a busy machine. */
    static final int SHORT_MS = 1500;

    static final int LONG_MS = 55_000;

    /** By then a short budget has passed, with the slack that a statement's timeout may have. */
    static final Duration PAST_SHORT = Duration.ofMillis(SHORT_MS + 400);

    /** Enough for a cancel to arrive. */
    static final Duration MOMENT = Duration.ofMillis(400);
}
