package dev.curfew.internal.config;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one place says of an operation, or of the whole service. It has a limit or a p99, and never both. */
public record Tuning(
        @Nullable Mode mode,
        @Nullable Duration limit,
        @Nullable Duration p99,
        @Nullable Criticality criticality) {
    public static final Tuning NONE = new Tuning(null, null, null, null);

    /**
     * Takes values as a file or an annotation has them, by the names of this record's members.
     *
     * @param names gives a member's name for an error
     */
    public static Tuning parse(Map<String, String> values, UnaryOperator<String> names) {
        var time = new Converters.Time();
        var read = new Tuning(
                value(values, "mode", names, text -> constant(Mode.values(), text)),
                value(values, "limit", names, time::convert),
                value(values, "p99", names, time::convert),
                value(values, "criticality", names, text -> constant(Criticality.values(), text)));
        if (read.limit != null && read.p99 != null) {
            throw bothAreSet(names.apply("limit"), names.apply("p99"));
        }
        return read;
    }

    static ConfigurationException bothAreSet(String limit, String p99) {
        return new ConfigurationException(limit + " and " + p99 + " are both set in one place. Keep one of them.");
    }

    private static <T> @Nullable T value(
            Map<String, String> values,
            String member,
            UnaryOperator<String> names,
            Function<String, @Nullable T> read) {
        String text = values.getOrDefault(member, "").strip();
        try {
            return text.isEmpty() ? null : read.apply(text);
        } catch (IllegalArgumentException | ArithmeticException invalid) {
            String why = invalid.getCause() == null ? invalid.getMessage() : "It must be a time, such as 250ms or 3s.";
            throw new ConfigurationException(names.apply(member) + " is invalid. " + why);
        }
    }

    private static <E extends Enum<E>> E constant(E[] all, String text) {
        return Stream.of(all)
                .filter(known -> known.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "It must be one of " + Arrays.toString(all).toLowerCase(Locale.ROOT) + "."));
    }

    /** Takes from the other what this one leaves open. */
    public Tuning over(Tuning lower) {
        Tuning timed = limit != null || p99 != null ? this : lower;
        return new Tuning(
                mode != null ? mode : lower.mode,
                timed.limit,
                timed.p99,
                criticality != null ? criticality : lower.criticality);
    }

    public Tuning withoutLimit() {
        return new Tuning(mode, null, null, criticality);
    }
}
