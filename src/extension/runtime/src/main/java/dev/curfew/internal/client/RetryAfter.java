package dev.curfew.internal.client;

import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/** Reads {@code Retry-After}: seconds, or any of the three forms of an HTTP date. */
final class RetryAfter {
    static final long NONE = -1;
    private static final long MOST_MS = 365L * 24 * 3600 * 1000;

    private RetryAfter() {}

    /** The wait, of at most a year, or {@link #NONE} if the header is missing or malformed. */
    static long millis(@Nullable String header, Instant now) {
        String text = header == null ? "" : header.strip();
        if (text.matches("[0-9]+(\\.[0-9]*)?")) {
            return (long) Math.min(Double.parseDouble(text) * 1000, (double) MOST_MS);
        }
        Date date = text.length() > 64 ? null : DateFormatter.parseHttpDate(text);
        return date == null
                ? NONE
                : Math.max(0, Math.min(date.toInstant().toEpochMilli() - now.toEpochMilli(), MOST_MS));
    }
}
