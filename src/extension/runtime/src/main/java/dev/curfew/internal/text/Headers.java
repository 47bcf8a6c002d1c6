package dev.curfew.internal.text;

import dev.curfew.deadline.Criticality;
import io.vertx.core.http.HttpHeaders;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The headers that Curfew reads and writes. */
public final class Headers {
    public static final String TIMEOUT = "X-Request-Timeout-Ms";
    public static final String REQUEST_ID = "X-Request-Id";
    public static final String CRITICALITY = "X-Request-Criticality";
    public static final String KEY = "Idempotency-Key";
    public static final String REPLAYED = "Idempotent-Replayed";

    /** Vert.x need not check or convert a name in this form. */
    public static final CharSequence TIMEOUT_NAME = HttpHeaders.createOptimized(TIMEOUT);

    private Headers() {}

    /** The lowest class that the values name, in any letter case. Null if they name none. */
    public static @Nullable Criticality criticality(@Nullable Iterable<String> values) {
        Criticality lowest = null;
        for (String list : values == null ? List.<String>of() : values) {
            for (String word : list.split(",", -1)) {
                for (Criticality known : Criticality.values()) {
                    if (known.name().equalsIgnoreCase(word.strip())
                            && (lowest == null || known.compareTo(lowest) < 0)) {
                        lowest = known;
                    }
                }
            }
        }
        return lowest;
    }

    /** The caller's id for its request if that is safe to log and pass on, and otherwise a new one. */
    public static String requestId(@Nullable String given) {
        if (given != null && !given.isBlank() && Text.fitsId(given) && Text.isPrintableAscii(given)) {
            return given;
        }
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
