package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The loader of a cache works for all who wait for it, and each of them keeps a deadline of its own. */
class CacheLoaderIT extends SharedSamples {
    private final String key = UUID.randomUUID().toString();

    @ParameterizedTest
    @CsvSource({"curfew, HANG_UP", "curfew, EXPIRY", "stock, HANG_UP"})
    void theSecondCallerGetsTheValueThoughTheFirstHasStopped(Sample sample, Stop stop) {
        stopTheFirstOfTwo(sample.job("/price?key=" + key), stop);
        assertThat(sample.jobNamed(key).rows()).containsExactly("loading", "loaded");
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderInTheFirstCallersTransactionRunsToItsEndAndIsRolledBack(Stop stop) {
        Job first = Sample.curfew().job("/price?transaction=true&key=" + key);
        stopTheFirstOfTwo(first, stop);
        assertThat(first.rows()).isEmpty();
        assertThat(Sample.curfew().jobNamed(key).rows()).isEmpty();
    }

    @Test
    void aWaiterWithAShortBudgetGetsItsOwnTimeout() {
        Sample sample = Sample.curfew();
        CompletableFuture<Answer> first;
        try (var hold = sample.hold()) {
            first = sample.job("/price?key=" + key).sendAsync();
            sample.awaitStalled(1);
            sample.job("/price?key=" + key).within(300).send().expect(504, "deadline-exceeded");
            sample.assertStaysStalled(Stop.MOMENT);
        }
        assertThat(first.join().expect(200).body()).isEqualTo("price of " + key);
    }

    @Test
    void aLoaderOutlivesItsCallerButNotTheOperationsLimit() {
        Sample sample = Sample.named("limited");
        Job job = sample.job("/price?key=" + key);
        try (var hold = sample.hold()) {
            job.stopInQuery(Stop.HANG_UP);
            sample.assertStaysStalled(Stop.MOMENT);
            job.awaitEnd();
            sample.awaitStalled(0);
        }
        assertThat(sample.jobNamed(key).rows()).isEmpty();
        sample.job("/price?key=" + key).send().expect(200);
    }

    private void stopTheFirstOfTwo(Job first, Stop stop) {
        Sample sample = first.sample();
        Job second = sample.job("/price?key=" + key);
        var answer = new CompletableFuture<Answer>();
        try (var hold = sample.hold()) {
            first.stop(stop, () -> {
                sample.awaitStalled(1);
                second.sendAsync().thenAccept(answer::complete);
                second.await("began");
            });
            Meanwhile.holds(Stop.MOMENT, "the second caller waits", () -> !answer.isDone());
        }
        eventually().until(answer::isDone);
        assertThat(answer.join().expect(200).body()).isEqualTo("price of " + key);
        first.awaitEnd();
    }
}
