package dev.curfew.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.problem.Problem;

/** The timeout header is refused with a problem, or gives something usable. */
public final class TimeoutHeaderFuzz {
    private TimeoutHeaderFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            assertThat(TimeoutHeader.earliest("header", new String(input, ISO_8859_1)))
                    .isNotNegative();
        } catch (Problem refused) {
            assertThat(refused.status()).isEqualTo(400);
        }
    }
}
