package dev.curfew.internal.client;

import dev.curfew.internal.config.DownstreamConfig.PerCall;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How the calls of one downstream, or of one method of a REST client, are made. Times are in milliseconds.
 *
 * @param guarded whether it has retries and a breaker
 * @param timed whether it has any timeout of ours
 */
record CallSettings(
        RetryPolicy policy,
        long connectMs,
        long writeMs,
        long readMs,
        @Nullable Duration hedgeAfter,
        boolean guarded,
        boolean timed,
        boolean derivesKeys,
        boolean propagates) {
    /** A timeout that there is not. It is still a number that a timer takes. */
    static final long NEVER = Integer.MAX_VALUE / 2;

    /** The levels of settings that apply. The first to set something wins. */
    private record Levels(List<PerCall> all) {
        <T> Optional<T> find(Function<PerCall, Optional<T>> setting) {
            return all.stream().flatMap(level -> setting.apply(level).stream()).findFirst();
        }

        long millis(Function<PerCall, Optional<Duration>> setting, long otherwise) {
            return find(setting).map(Duration::toMillis).orElse(otherwise);
        }
    }

    /** A stock client gets only what is set. {@code Downstream} has a default for everything. */
    static CallSettings of(List<PerCall> given, boolean stock, CallTime time) {
        var levels = new Levels(given);
        long attemptMs = levels.millis(PerCall::attemptTimeout, stock ? NEVER : 1000);
        long stepMs = stock ? NEVER : 500;
        long connectMs = levels.millis(PerCall::connectTimeout, stepMs);
        long writeMs = levels.millis(PerCall::writeTimeout, stepMs);
        long readMs = levels.millis(PerCall::readTimeout, stepMs);
        Duration hedgeAfter = levels.find(PerCall::hedgeAfter).orElse(null);
        boolean guarded = !stock
                || hedgeAfter != null
                || levels.find(PerCall::maxAttempts).isPresent();
        return new CallSettings(
                new RetryPolicy(
                        attemptMs,
                        time,
                        levels.find(PerCall::maxAttempts).orElse(guarded ? 3 : 1),
                        levels.millis(PerCall::baseDelay, 50),
                        levels.millis(PerCall::maxDelay, 1000)),
                connectMs,
                writeMs,
                readMs,
                hedgeAfter,
                guarded,
                LongStream.of(attemptMs, connectMs, writeMs, readMs).anyMatch(millis -> millis != NEVER),
                levels.find(PerCall::deriveKeys).orElse(false),
                levels.find(PerCall::propagate).orElse(true));
    }
}
