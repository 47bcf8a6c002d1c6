package dev.curfew.deadline;

import dev.curfew.problem.Text;
import io.vertx.core.http.HttpHeaders;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Internal: the headers that Curfew reads and writes. */
public final class Headers {
    public static final String TIMEOUT = "X-Request-Timeout-Ms";
    public static final String REQUEST_ID = "X-Request-Id";
    public static final String KEY = "Idempotency-Key";
    public static final String REPLAYED = "Idempotent-Replayed";

    /** Vert.x need not check or convert a name in this form. */
    public static final CharSequence TIMEOUT_NAME = HttpHeaders.createOptimized(TIMEOUT);

    private Headers() {}

    /** The caller's id for its request if that is safe to log and pass on, and otherwise a new one. */
    public static String requestId(@Nullable String given) {
        if (given != null && !given.isBlank() && Text.fitsId(given) && Text.isPrintableAscii(given)) {
            return given;
        }
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
