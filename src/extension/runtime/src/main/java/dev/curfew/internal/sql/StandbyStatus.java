package dev.curfew.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * Whether a server's commits wait for a synchronous standby, as it last said. One may be configured at any time, and
 * must be respected from 5 s later. Any thread may use this.
 */
public final class StandbyStatus {
    /** The condition to ask for. */
    public static final String SQL =
            "coalesce(current_setting('synchronous_standby_names', true), '') <> '' AND NOT pg_is_in_recovery()";

    private static final long ASK_EVERY_NANOS = 1_000_000_000;

    /** Those 5 s, less the time that a cancel may take. */
    private static final long TRUSTED_NANOS = 3_000_000_000L;

    private record Answer(boolean present, long askedNanos) {}

    private volatile @Nullable Answer last;

    public void learn(boolean present, long askedNanos) {
        last = new Answer(present, askedNanos);
    }

    /** Whether to ask again before the next statement. */
    public boolean isDue(long now) {
        Answer known = last;
        return known == null || now - known.askedNanos() >= ASK_EVERY_NANOS;
    }

    public boolean isPresent() {
        Answer known = last;
        return known != null && known.present();
    }

    /** If not, ask on another connection before a statement that may be committing is cancelled. */
    public boolean isKnown(long now) {
        Answer known = last;
        return known != null && (known.present() || now - known.askedNanos() < TRUSTED_NANOS);
    }
}
