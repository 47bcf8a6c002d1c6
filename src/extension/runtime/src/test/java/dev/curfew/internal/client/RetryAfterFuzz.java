package dev.curfew.internal.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;

/** Whatever a downstream sends, the wait is none or at most a year. */
public final class RetryAfterFuzz {
    private RetryAfterFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        assertThat(RetryAfter.millis(new String(input, ISO_8859_1), Instant.EPOCH))
                .isBetween(RetryAfter.NONE, Duration.ofDays(365).toMillis());
    }
}
