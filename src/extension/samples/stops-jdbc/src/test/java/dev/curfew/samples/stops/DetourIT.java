package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every way back from a statement or its rows leads to the same connection. */
class DetourIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"curfew, STATEMENT", "curfew, ROWS", "stock, STATEMENT", "stock, ROWS"})
    void closingItGivesItBackToThePool(Sample sample, DetourResource.Via via) {
        for (int use = 0; use < 3; use++) {
            assertThat(sample.job("/detour/close?via=" + via)
                            .within(5000)
                            .send()
                            .expect(200)
                            .body())
                    .isEqualTo("true");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStatementOnItIsCancelled(DetourResource.Via via) {
        Job job = Sample.curfew().job("/detour/slow?via=" + via);
        job.stopInQuery(Stop.HANG_UP);
        job.awaitEnd();
        assertThat(Sample.curfew().db.stalled()).isZero();
    }
}
