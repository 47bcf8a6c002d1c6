package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.Wire;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request with no deadline runs as it would without Curfew. */
class WithoutDeadlineIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({"curfew, GET", "curfew, POST", "stock, GET", "stock, POST"})
    void aHangUpCancelsNothing(Sample sample, String method) {
        Job job = sample.job("/statement/write?db=single");
        Http.Request request =
                method.equals("GET") ? job.request(method) : job.request(method).timeoutMs(Stop.LONG_MS);
        try (var hold = sample.hold()) {
            try (Wire caller = request.open()) {
                sample.awaitStalled(1);
            }
            job.await("hung up");
            sample.assertStaysStalled(Stop.MOMENT);
        }
        assertThat(job.awaitEnd().rows()).containsExactly("written");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aTransactionCommitsAfterAHangUp(Sample sample) {
        Job job = sample.job("/clean-up/after-pause?transaction=true&connected=true");
        try (Wire caller = job.request("GET").open()) {
            job.await("paused");
        }
        job.await("hung up");
        job.resume();
        assertThat(job.awaitEnd().rows()).containsExactly("before", "first", "second");
    }

    @ParameterizedTest
    @CsvSource({"curfew, false", "curfew, true", "stock, false", "stock, true"})
    void noTimeoutIsSetOrLeftFromTheLastUser(Sample sample, boolean transaction) {
        String path = "/timeouts?db=single&transaction=" + transaction;
        sample.get("/session/wipe").send().expect(204);
        sample.get(path).send().expect(200);
        assertThat(sample.service.http().get(path).send().expect(200).body()).isEqualTo("0 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"curfew", "stock"})
    void aPauseOfTheDatabaseIsWaitedOut(Sample sample) {
        eventually().until(() -> sample.get("/statement/pid?db=remote").send().status() == 200);
        var paused = new AtomicBoolean();
        sample.network.rule((link, toServer, chunk) -> {
            if (paused.compareAndSet(false, true)) {
                Thread.sleep(2500);
            }
        });
        sample.service.http().get("/statement/pid?db=remote").send().expect(200);
        assertThat(paused).isTrue();
    }
}
