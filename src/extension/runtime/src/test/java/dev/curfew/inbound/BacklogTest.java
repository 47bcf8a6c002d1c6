package dev.curfew.inbound;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Crowd;
import dev.curfew.deadline.Operation;
import dev.curfew.problem.Problem;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final long MS = 1_000_000;
    private static final Operation READ = new Operation("read", 1000, 1000, 1000);

    private final Backlog backlog = new Backlog();

    private static final class Waiters implements Crowd {
        int size = 100;
        long waitMs = 100;

        @Override
        public int size() {
            return size;
        }

        @Override
        public long longestWaitNanos(long now) {
            return waitMs * MS;
        }
    }

    private final Waiters waiters = new Waiters();

    private boolean refuses(Operation operation, long budgetMs, boolean loopIsLate, long now) {
        return Backlog.CROWDED.equals(backlog.refusal(operation, budgetMs, loopIsLate, 0, now));
    }

    @Test
    void onlyAnOperationThatTheQueueHasRefusedIsRefusedAndSoonerOnALateLoop() {
        assertThat(refuses(READ, 500, true, 0)).isFalse();
        backlog.refused(READ, 500, waiters, 0);
        assertThat(refuses(new Operation("other", 1000, 1000, 1000), 500, true, MS))
                .isFalse();
        assertThat(refuses(READ, 500, false, MS)).isFalse();
        assertThat(refuses(READ, 500, true, MS)).isTrue();
        waiters.size = 300;
        assertThat(refuses(READ, 500, false, MS)).isTrue();
    }

    @Test
    void aCrowdThatIsSoonServedGetsNobodyRefused() {
        waiters.size = 300;
        backlog.refused(READ, 2000, waiters, 0);
        assertThat(refuses(READ, 2000, true, MS)).isFalse();
        waiters.waitMs = 200;
        assertThat(refuses(READ, 2000, true, MS)).isTrue();
    }

    @Test
    void oneCallersTinyBudgetGetsNobodyElseRefused() {
        waiters.size = 300;
        backlog.refused(READ, 5, waiters, 0);
        assertThat(refuses(READ, 500, true, MS)).isFalse();
    }

    @Test
    void withoutWordFromTheQueueItEndsAfterASecondUnlessALateLoopKeepsRefusingMany() {
        assertThat(lastRefusalMs(false, 1)).isEqualTo(1000);
        assertThat(lastRefusalMs(true, 4)).isEqualTo(60_000);
        assertThat(lastRefusalMs(true, 100)).isBetween(1_000L, 5_000L);
    }

    @Test
    void aRefusalForCpuRationsTheTurnsOfALateLoopForThatOperationAlone() {
        backlog.refused(READ, 500, null, 0);
        assertThat(backlog.refusal(READ, 500, true, 100, 300 * MS)).isEqualTo(Backlog.NO_CPU);
        assertThat(backlog.refusal(READ, 500, true, 0, 300 * MS)).isNull();
        assertThat(backlog.refusal(READ, 500, false, 100, 300 * MS)).isNull();
        assertThat(backlog.refusal(READ, 5000, true, 100, 300 * MS)).isNull();
        assertThat(backlog.refusal(new Operation("other", 1000, 1000, 1000), 500, true, 100, 300 * MS))
                .isNull();
    }

    private long lastRefusalMs(boolean late, int crowdedEveryMs) {
        backlog.refused(READ, 500, waiters, 0);
        return LongStream.rangeClosed(0, 60_000)
                .filter(ms -> {
                    waiters.size = ms % crowdedEveryMs == 0 ? 300 : 0;
                    return refuses(READ, 500, late, ms * MS);
                })
                .max()
                .orElseThrow();
    }

    @Test
    void aRefusalLeavesInOneBufferWithItsHead() {
        for (Problem refusal : List.of(Backlog.NO_CPU, Backlog.CROWDED)) {
            var wire = new EmbeddedChannel(new HttpResponseEncoder());
            var answer = new DefaultFullHttpResponse(
                    HTTP_1_1, SERVICE_UNAVAILABLE, Unpooled.copiedBuffer(refusal.json(), UTF_8));
            // A shorter head would leave room for any small body.
            answer.headers().set("X-Request-Id", "r".repeat(190));
            wire.writeOutbound(answer);

            assertThat(wire.outboundMessages()).hasSize(1);
            wire.finishAndReleaseAll();
        }
    }
}
