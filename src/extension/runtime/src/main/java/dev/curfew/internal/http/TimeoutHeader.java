package dev.curfew.internal.http;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;

/** Reads how long the caller will wait. */
final class TimeoutHeader {

    private static final List<CharSequence> NAMES =
            List.of(Headers.TIMEOUT_NAME, HttpHeaders.createOptimized("x-envoy-expected-rq-timeout-ms"));
    private static final long HUGE = 1L << 50;

    private TimeoutHeader() {}

    /** The earliest of all values, in milliseconds, or {@link Budget.NONE}. */
    static long earliest(MultiMap headers) {
        long earliest = Budget.NONE;
        for (CharSequence name : NAMES) {
            if (headers.contains(name)) {
                for (String list : headers.getAll(name)) {
                    earliest = Math.min(earliest, earliest(name, list));
                }
            }
        }
        return earliest;
    }

    /** As in any HTTP list, empty elements do not count. */
    static long earliest(CharSequence name, String list) {
        long plain = digits(list);
        if (plain >= 0) {
            return plain;
        }
        long earliest = Budget.NONE;
        for (String element : list.split(",", -1)) {
            if (!element.isBlank()) {
                earliest = Math.min(earliest, millis(name, element.strip()));
            }
        }
        return earliest;
    }

    /** The usual value, of up to nine digits. Negative for any other. */
    private static long digits(String text) {
        long value = text.isEmpty() || text.length() > 9 ? -1 : 0;
        for (int i = 0; value >= 0 && i < text.length(); i++) {
            int digit = text.charAt(i) - '0';
            value = digit >= 0 && digit <= 9 ? value * 10 + digit : -1;
        }
        return value;
    }

    /** Any decimal number, rounded down. A negative one is as spent as zero. */
    private static long millis(CharSequence name, String number) {
        try {
            for (int i = 0; i < number.length(); i++) {
                // Java would also take "NaN", "0x1p3" and "5d".
                if ("0123456789.+-eE".indexOf(number.charAt(i)) < 0) {
                    throw new NumberFormatException();
                }
            }
            return Math.max(0, Math.min(HUGE, (long) Double.parseDouble(number)));
        } catch (NumberFormatException e) {
            throw Problem.invalid(name + " must be a number of milliseconds, such as 1500.");
        }
    }
}
