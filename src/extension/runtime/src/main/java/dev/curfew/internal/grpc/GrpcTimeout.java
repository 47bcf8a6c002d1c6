package dev.curfew.internal.grpc;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.text.Headers;
import io.grpc.Metadata;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code grpc-timeout} header: up to eight digits and a unit. */
final class GrpcTimeout {
    static final Metadata.Key<String> KEY = Metadata.Key.of("grpc-timeout", Metadata.ASCII_STRING_MARSHALLER);
    static final Metadata.Key<String> REQUEST_ID =
            Metadata.Key.of(Headers.REQUEST_ID, Metadata.ASCII_STRING_MARSHALLER);

    static final Metadata.Key<String> CRITICALITY =
            Metadata.Key.of(Headers.CRITICALITY, Metadata.ASCII_STRING_MARSHALLER);

    private static final Pattern FORM = Pattern.compile("(\\d{1,8})([numSMH])");
    private static final List<TimeUnit> UNITS = List.of(TimeUnit.values());

    private GrpcTimeout() {}

    /** {@link Budget#NONE} if it is missing or malformed. */
    static long millis(@Nullable String header) {
        Matcher parts = FORM.matcher(String.valueOf(header));
        return parts.matches()
                ? UNITS.get("numSMH".indexOf(parts.group(2))).toMillis(Long.parseLong(parts.group(1)))
                : Budget.NONE;
    }

    static String of(long millis) {
        return millis < 100_000_000 ? millis + "m" : millis / 1000 + "S";
    }
}
