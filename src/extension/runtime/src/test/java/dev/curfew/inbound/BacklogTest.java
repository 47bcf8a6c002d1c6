package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Operation;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final long MS = 1_000_000;
    private static final Operation READ = new Operation("read", 1000, 1000);

    private final Backlog backlog = new Backlog();
    private final AtomicInteger waiters = new AtomicInteger(100);

    @Test
    void onlyAnOperationThatTheQueueHasRefusedIsRefusedAndSoonerOnALateLoop() {
        assertThat(backlog.refuses(READ, true, 0)).isFalse();
        backlog.refused(READ, waiters::get, 0);
        assertThat(backlog.refuses(new Operation("other", 1000, 1000), true, MS))
                .isFalse();
        assertThat(backlog.refuses(READ, false, MS)).isFalse();
        assertThat(backlog.refuses(READ, true, MS)).isTrue();
        waiters.set(300);
        assertThat(backlog.refuses(READ, false, MS)).isTrue();
    }

    @Test
    void itLastsAsLongAsTheCrowdDoesAndALaterBurstIsLetIn() {
        backlog.refused(READ, waiters::get, 0);
        for (long now = 0; now <= 5000 * MS; now += 200 * MS) {
            assertThat(backlog.refuses(READ, true, now)).isTrue();
        }
        waiters.set(10);
        assertThat(backlog.refuses(READ, true, 5001 * MS)).isFalse();
        waiters.set(500);
        assertThat(backlog.refuses(READ, true, 6100 * MS)).isFalse();
    }
}
