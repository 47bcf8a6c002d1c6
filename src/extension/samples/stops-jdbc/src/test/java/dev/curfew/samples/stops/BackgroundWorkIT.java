package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that was handed to an executor goes on past the deadline of a request that has been answered. */
class BackgroundWorkIT extends SharedSamples {
    private final String id = UUID.randomUUID().toString();

    @ParameterizedTest
    @CsvSource({"curfew, false", "curfew, true", "stock, false", "stock, true"})
    void aStatementBegunBeforeTheAnswerLands(Sample sample, boolean transaction) {
        try (var hold = sample.hold()) {
            answer(sample, "transaction=" + transaction, () -> sample.awaitStalled(1));
            sample.assertStaysStalled(Stop.PAST_SHORT);
        }
        assertThat(sample.jobNamed(id).awaitEnd().rows()).containsExactly("first", "second");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aTransactionThatIsIdlePastTheDeadlineCommits(Sample sample) {
        Job background = sample.jobNamed(id);
        answer(sample, "transaction=true&pause=true", () -> background.await("paused"));
        Meanwhile.holds(
                Stop.PAST_SHORT.plusSeconds(1),
                "the transaction is open",
                () -> sample.db.backends("state = 'idle in transaction'").size() == 1);
        background.resume();
        assertThat(background.awaitEnd().rows()).containsExactly("first", "second");
    }

    private void answer(Sample sample, String how, Runnable once) {
        Job request = sample.job("/background?job=" + id + "&" + how);
        CompletableFuture<Answer> answer = request.within(Stop.SHORT_MS).sendAsync();
        once.run();
        request.resume();
        answer.join().expect(204);
    }
}
