package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A deadline only ever shortens the wait for a connection. */
class FullPoolIT extends SharedSamples {
    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void thePoolsOwnTimeoutEndsADeadlockOfNestedTransactions(Sample sample) {
        Job job = sample.job("/full-pool/requires-new");
        job.within(20_000).send().expect(204);
        assertThat(job.events()).contains("inner failed");
        assertThat(job.rows()).containsExactly("outer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aTransactionMarkedForRollbackGetsItsOwnConnectionAgain(Sample sample) {
        Job job = sample.job("/full-pool/rollback-only");
        job.within(10_000).send().expect(204);
        assertThat(job.events()).contains("read done");
        assertThat(job.rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void thePoolsOwnTimeoutHoldsWithoutADeadline(Sample sample) {
        CompletableFuture<Answer> holder;
        try (var hold = sample.hold()) {
            holder = sample.job("/statement/write?db=impatient").sendAsync();
            sample.awaitStalled(1);
            sample.service.http().get("/statement/pid?db=impatient").send().expect(500);
        }
        holder.join().expect(204);
    }

    @Test
    void aWaiterThatIsStoppedLeavesAndNeverRuns() {
        Sample sample = Sample.curfew();
        Job waiter = sample.job("/statement/write?db=single");
        CompletableFuture<Answer> holder;
        try (var hold = sample.hold()) {
            holder = sample.job("/statement/write?db=single").sendAsync();
            sample.awaitStalled(1);
            waiter.stop(Stop.HANG_UP, () -> waiter.await("began"));
            waiter.awaitEnd();
            eventually().until(() -> awaiting(sample) == 0);
        }
        holder.join().expect(204);
        assertThat(waiter.rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void agroalsGaugeCountsTheWaiters(Sample sample) {
        var answers = new ArrayList<CompletableFuture<Answer>>();
        try (var hold = sample.hold()) {
            for (int i = 0; i < 3; i++) {
                answers.add(sample.job("/statement/write?db=single").sendAsync());
            }
            eventually().untilAsserted(() -> assertThat(awaiting(sample)).isEqualTo(2));
        }
        answers.forEach(answer -> answer.join().expect(204));
        assertThat(awaiting(sample)).isZero();
    }

    private static int awaiting(Sample sample) {
        return (int) sample.service.metric("agroal_awaiting_count", "datasource=\"single\"");
    }
}
