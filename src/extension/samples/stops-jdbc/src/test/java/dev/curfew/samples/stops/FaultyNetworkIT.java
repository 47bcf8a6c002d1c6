package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.TcpProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A connection whose cancel cannot be confirmed is replaced. */
class FaultyNetworkIT extends SharedSamples {
    private final Sample sample = Sample.curfew();

    @BeforeEach
    void connect() {
        eventually().until(() -> pid().status() == 200);
    }

    @Test
    void aCancelThatIsHeldInTheNetworkDoesNotHitTheNextUser() {
        String before = pid().body();
        var held = new CountDownLatch(1);
        var released = new CountDownLatch(1);
        sample.network.rule((link, toServer, chunk) -> {
            if (TcpProxy.isCancel(chunk)) {
                held.countDown();
                released.await();
            }
        });
        CompletableFuture<Answer> next;
        try {
            Job first = sample.job("/statement/write?db=remote");
            try (var hold = sample.hold()) {
                first.stopInQuery(Stop.HANG_UP);
                eventually().until(() -> held.getCount() == 0);
            }
            first.awaitEnd();
            sample.awaitStalled(0);
            try (var hold = sample.hold()) {
                next = sample.job("/statement/write?db=remote").sendAsync();
                sample.awaitStalled(1);
                released.countDown();
                sample.assertStaysStalled(Stop.MOMENT);
            }
        } finally {
            released.countDown();
        }
        next.join().expect(204);
        assertThat(pid().expect(200).body()).isNotEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource
    void aSilentNetworkDoesNotKeepTheThread(Stop stop) {
        String before = pid().body();
        Job job = sample.job("/statement/slow?db=remote");
        job.stop(stop, () -> {
            sample.awaitStalled(1);
            sample.network.blackHole();
        });
        job.awaitEnd();
        sample.network.repair();
        connect();
        assertThat(pid().expect(200).body()).isNotEqualTo(before);
    }

    private Answer pid() {
        return sample.job("/statement/pid?db=remote").within(3000).send();
    }
}
