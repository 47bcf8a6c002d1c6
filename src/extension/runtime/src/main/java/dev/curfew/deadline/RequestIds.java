package dev.curfew.deadline;

import dev.curfew.problem.Text;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The id by which one request is found in the logs of every service that it passes. */
public final class RequestIds {
    public static final String HEADER = "X-Request-Id";

    private RequestIds() {}

    /** The caller's id if it is safe to log and pass on, and otherwise a new one. */
    public static String accept(@Nullable String given) {
        if (given != null && !given.isBlank() && Text.fitsId(given) && Text.isPrintableAscii(given)) {
            return given;
        }
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
