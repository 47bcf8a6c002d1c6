package dev.curfew.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.client.Failure.Kind;
import dev.curfew.internal.client.RetryPolicy.GiveUp;
import dev.curfew.internal.client.RetryPolicy.Retry;
import dev.curfew.internal.client.RetryPolicy.Verdict;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class RetryPropertiesTest {
    private static final RetryPolicy POLICY = new RetryPolicy(1000, new CallTime(50), 8, 50, 1000);
    private static final Instant NOW = Instant.parse("2030-03-01T00:00:00Z");

    @Property(seed = "1")
    void aStatusIsRetriedOnlyIfItIsListedAndTheRequestIsRepeatable(
            @ForAll @IntRange(min = 300, max = 599) int status,
            @ForAll boolean repeatable,
            @ForAll boolean retryAfter,
            @ForAll boolean repeat) {
        boolean listed =
                Set.of(408, 429, 500, 502, 503, 504).contains(status) || (status == 409 && (retryAfter || repeat));
        Verdict expected = !listed ? GiveUp.REJECTED : repeatable ? new Retry(50) : GiveUp.UNAVAILABLE;
        Failure failure = Failure.ofStatus(status, false, retryAfter ? 0 : RetryAfter.NONE, repeat);
        assertThat(POLICY.after(failure, repeatable, 1, 1000, 5000, 1)).isEqualTo(expected);
    }

    @Property(seed = "1")
    void aWaitIsWithinItsStepAboveRetryAfterAndLeavesTimeForAnAttempt(
            @ForAll @IntRange(min = 1, max = 10) int attempt,
            @ForAll @LongRange(min = -1, max = 3000) long retryAfter,
            @ForAll @LongRange(max = 4000) long left,
            @ForAll @DoubleRange(max = 1) double random) {
        long step = Math.min(1000, 50L << (attempt - 1));
        Verdict verdict =
                POLICY.after(new Failure(Kind.NOT_SENT, false, retryAfter, ""), false, attempt, 1000, left, random);
        if (verdict instanceof Retry retry) {
            assertThat(attempt).isLessThan(8);
            assertThat(retry.waitMs()).isBetween(Math.max(step / 2, retryAfter), Math.max(step, retryAfter));
            assertThat(left - retry.waitMs()).isGreaterThan(100);
        } else {
            assertThat(attempt >= 8 || left - Math.max(step, retryAfter) <= 100).isTrue();
        }
    }

    @Property(seed = "1")
    void aShortenedAttemptsTimeoutIsTheCallersAndAShortOneIsNeutral(
            @ForAll @LongRange(min = 51, max = 1000) long time) {
        Failure timeout = Failure.ofStatus(504, false, RetryAfter.NONE, false);
        assertThat(POLICY.after(timeout, true, 8, time, 50, 0))
                .isEqualTo(time < 1000 ? GiveUp.OUT_OF_TIME : GiveUp.UNAVAILABLE);
        assertThat(POLICY.health(timeout, time, time))
                .as("shortened by the limit alone")
                .isEqualTo(CircuitBreaker.Health.FAILURE);
        assertThat(POLICY.health(timeout, time, 1000))
                .isEqualTo(time < 500 ? CircuitBreaker.Health.NEUTRAL : CircuitBreaker.Health.FAILURE);
    }

    @Property(seed = "1", tries = 200)
    void everyFormOfRetryAfterSaysTheSame(@ForAll @IntRange(min = -100_000, max = 10_000_000) int seconds) {
        for (String form : List.of(
                "EEE, dd MMM yyyy HH:mm:ss 'GMT'", "EEEE, dd-MMM-yy HH:mm:ss 'GMT'", "EEE MMM ppd HH:mm:ss yyyy")) {
            String date = DateTimeFormatter.ofPattern(form, Locale.US)
                    .format(NOW.plusSeconds(seconds).atOffset(ZoneOffset.UTC));
            assertThat(RetryAfter.millis(date, NOW)).as(date).isEqualTo(Math.max(0, seconds) * 1000L);
        }
        assertThat(RetryAfter.millis(" " + seconds, NOW)).isEqualTo(seconds < 0 ? RetryAfter.NONE : seconds * 1000L);
    }

    @Example
    void aMalformedRetryAfterIsIgnored() {
        assertThat(List.of("", "soon", "1.5.1", "5s", "Fri, 01 Mar 2030"))
                .allMatch(text -> RetryAfter.millis(text, NOW) == RetryAfter.NONE);
        assertThat(RetryAfter.millis("2.0", NOW)).isEqualTo(2000);
        assertThat(RetryAfter.millis("9".repeat(400), NOW)).isPositive();
    }

    @Property(seed = "1", tries = 50)
    void retriesAddATenthOfTheCallsPlusTenASecond(@ForAll @IntRange(min = 20, max = 3000) int callsASecond) {
        var clock = new AtomicLong();
        var budget = new RetryBudget(clock::get);
        clock.addAndGet(3_600_000_000_000L);
        int retries = 0;
        for (int call = 0; call < 20 * callsASecond; call++) {
            clock.addAndGet(1_000_000_000 / callsASecond);
            budget.countCall();
            retries += (budget.spend() ? 1 : 0) + (budget.spend() ? 1 : 0);
        }
        int allowed = 100 + 20 * 10 + 2 * callsASecond;
        assertThat(retries).isBetween(allowed - 2, allowed);
    }
}
