package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ResetLimitTest {
    @Test
    void noWindowHoldsAsManyResetsAsCloseAConnection() {
        var limit = new ResetLimit();

        List<Long> sent = LongStream.range(0, 9000)
                .map(i -> MILLISECONDS.toNanos(10 * i))
                .filter(limit::allows)
                .boxed()
                .toList();

        assertThat(sent).hasSize(450).startsWith(0L, MILLISECONDS.toNanos(10));
        for (int i = 199; i < sent.size(); i++) {
            assertThat(sent.get(i) - sent.get(i - 199)).isGreaterThan(SECONDS.toNanos(30));
        }
    }
}
