package dev.curfew.internal.config;

import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/** Converters that refuse a value out of range. The application need not have a validator. */
public final class Converters {
    private Converters() {}

    private static @Nullable Duration duration(String text, long leastMs, long mostDays) {
        Duration time = DurationConverter.parseDuration(text);
        if (time != null && (time.toMillis() < leastMs || time.compareTo(Duration.ofDays(mostDays)) > 0)) {
            throw new IllegalArgumentException("It must be from " + leastMs + "ms to " + mostDays + "d.");
        }
        return time;
    }

    private static <N extends Number> N atLeastOne(N number) {
        if (number.doubleValue() >= 1 && number.doubleValue() <= 1e6) {
            return number;
        }
        throw new IllegalArgumentException("It must be from 1 to 1000000.");
    }

    public static final class Time implements Converter<Duration> {
        @Override
        public @Nullable Duration convert(String text) {
            return duration(text, 1, 1);
        }
    }

    public static final class Age implements Converter<Duration> {
        @Override
        public @Nullable Duration convert(String text) {
            return duration(text, 1, 36_500);
        }
    }

    public static final class NotNegative implements Converter<Duration> {
        @Override
        public @Nullable Duration convert(String text) {
            return duration(text, 0, 1);
        }
    }

    public static final class Factor implements Converter<Double> {
        @Override
        public Double convert(String text) {
            return atLeastOne(Double.valueOf(text));
        }
    }

    public static final class Count implements Converter<Integer> {
        @Override
        public Integer convert(String text) {
            return atLeastOne(Integer.valueOf(text.strip()));
        }
    }
}
