package dev.curfew.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.queue.ConnectionQueue.Decision;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One connection, whose loans have lasted 10 ms, and budgets of a second. */
class ConnectionQueueTest {
    private static final long MS = 1_000_000;

    private final ConnectionQueue<String> queue = new ConnectionQueue<>(QueuePolicy.DEFAULT, 0, true);
    private final Lane<String> lane = new Lane<>(Lane.Kind.CALLERS);

    private Borrower<String> arrive(long atMs, boolean canYield) {
        var borrower = new Borrower<>(lane, null, atMs * MS, (atMs + 1000) * MS) {
            @Override
            protected void lend(String connection) {}

            @Override
            protected void refuse(Throwable reason) {}

            @Override
            protected boolean canYield() {
                return canYield;
            }
        };
        queue.arrive(borrower, atMs * MS);
        return borrower;
    }

    private List<Borrower<String>> toldToGo(long atMs) {
        return queue.review(atMs * MS).stream().map(Decision::borrower).toList();
    }

    @BeforeEach
    void learnTheNeed() {
        queue.add("connection", 0);
        queue.giveBack(arrive(0, true), "connection", false, 10 * MS);
    }

    @Test
    void aHopelessWaiterIsLeftToItsDeadlineIfNoConnectionHasComeBack() {
        arrive(20, false);
        arrive(21, false);
        assertThat(toldToGo(1015)).isEmpty();
    }

    @Test
    void aHopelessWaiterIsRefusedIfOthersHaveBeenServed() {
        var first = arrive(20, false);
        arrive(21, false);
        var waiter = arrive(22, false);
        queue.giveBack(first, "connection", false, 30 * MS);
        assertThat(toldToGo(1015)).containsExactly(waiter);
    }

    @Test
    void aStatementOfFiveTimesTheNeedYieldsOnlyToAWaiterWhoIsPressed() {
        var first = arrive(20, false);
        var slow = arrive(21, true);
        arrive(22, false);
        queue.giveBack(first, "connection", true, 350 * MS);
        assertThat(queue.holders()).containsExactly(slow);

        assertThat(toldToGo(400)).isEmpty();
        assertThat(toldToGo(430)).containsExactly(slow);
    }

    @Test
    void waitersBehindCancelledOutliersAreNoCrowd() {
        var locked = arrive(20, true);
        arrive(21, false);
        arrive(22, false);
        assertThat(lane.size()).isEqualTo(2);
        assertThat(lane.longestWaitNanos(30 * MS)).isEqualTo(9 * MS);

        assertThat(toldToGo(300)).containsExactly(locked);
        queue.giveBack(locked, "connection", true, 310 * MS);
        assertThat(lane.waiters).hasSize(1);
        assertThat(lane.size()).isZero();
    }
}
