package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Wire;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction with a REST call in its middle commits whole or not at all. */
class TransferIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"curfew, false", "curfew, true", "stock, false"})
    void budgetsThatEndAboutWhenTheCallBeginsLeaveNoDebitAlone(Sample sample, boolean orm) {
        assertWhole(sample, Callers.send(400, i -> {
            Job transfer = sample.job("/transfer?orm=" + orm);
            transfer.within(90 + i % 100).send();
            return transfer;
        }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void hangUpsAboutWhenTheCallBeginsLeaveNoDebitAlone(Sample sample) {
        assertWhole(sample, Callers.send(400, i -> {
            Job transfer = sample.job("/transfer");
            try (Wire caller = transfer.within(Stop.LONG_MS).open()) {
                LockSupport.parkNanos(i % 100 * 200_000L);
            }
            return transfer;
        }));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusedConnectionLeavesNoDebit(boolean orm) {
        assertNothingWritten(Callers.send(100, i -> {
            Job transfer = Sample.curfew().job("/transfer?refused=true&orm=" + orm);
            transfer.send().expect(500);
            return transfer;
        }));
    }

    @Test
    void aRefusedConnectionLeavesNoDebitWithoutADeadlineEither() {
        assertNothingWritten(Callers.send(100, i -> {
            Job transfer = Sample.curfew().job("/transfer?refused=true");
            transfer.request("GET").send().expect(500);
            return transfer;
        }));
    }

    private static void assertWhole(Sample sample, List<Job> transfers) {
        sample.settle();
        assertThat(outcomes(sample, transfers)).isSubsetOf("debit credit");
        Job next = sample.job("/transfer");
        next.send().expect(204);
        assertThat(next.rows()).containsExactly("debit", "credit");
    }

    private static void assertNothingWritten(List<Job> transfers) {
        assertThat(outcomes(Sample.curfew(), transfers)).isEmpty();
    }

    private static List<String> outcomes(Sample sample, List<Job> transfers) {
        return sample.db.column(
                "SELECT DISTINCT string_agg(name, ' ' ORDER BY id) FROM note WHERE run = ANY (string_to_array(?, ',')) GROUP BY run",
                String.join(",", transfers.stream().map(Job::id).toList()));
    }
}
