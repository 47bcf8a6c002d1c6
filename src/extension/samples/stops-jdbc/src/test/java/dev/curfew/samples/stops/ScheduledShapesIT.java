package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A scheduled method runs, whatever declares it. */
class ScheduledShapesIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"limited, static", "limited, record", "stock, static", "stock, record"})
    void aStaticMethodAndAMethodOfARecordRun(Sample sample, String shape) {
        Job job = sample.jobNamed(shape);
        job.resume();
        job.await("ran");
        assertThat(job.rows()).containsExactly("tick");
    }
}
