package dev.curfew.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.postgres.StatementTimeout;
import dev.curfew.queue.ConnectionQueue.Decision;
import dev.curfew.queue.QueueSimulation.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class QueuePropertiesTest {
    private static final long MS = 1_000_000;

    @Property(seed = "1", tries = 300)
    void noConnectionIsLostOrLentTwiceAndNobodyIsForgotten(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 6) int size) {
        var random = new Random(seed);
        var queue = new ConnectionQueue<Integer>(QueuePolicy.DEFAULT, 0, true);
        List<Lane<Integer>> lanes =
                List.of(new Lane<>(Lane.Kind.CALLERS), new Lane<>(Lane.Kind.CALLERS), new Lane<>(Lane.Kind.PATIENT));
        List<Request> waiting = new ArrayList<>();
        Map<Integer, Request> lent = new HashMap<>();
        int made = 0;
        int alive = 0;
        long now = 0;
        for (int step = 0; step < 500 || !waiting.isEmpty() || !lent.isEmpty(); step++) {
            assertThat(step).isLessThan(50_000);
            now += random.nextInt(20) * MS;
            int event = random.nextInt(10);
            List<Decision<Integer>> decisions = List.of();
            if (event < 4 && step < 500) {
                var request = new Request(
                        lanes.get(random.nextInt(3)), random.nextInt(2), now, now + random.nextInt(2000) * MS);
                waiting.add(request);
                decisions = queue.arrive(request, now);
            } else if (event == 4 && !waiting.isEmpty()) {
                queue.leave(waiting.remove(random.nextInt(waiting.size())));
            } else if (event == 5) {
                decisions = alive < size && ++alive > 0 ? queue.add(made++, now) : queue.review(now);
            } else if (!lent.isEmpty()) {
                Integer connection = List.copyOf(lent.keySet()).get(random.nextInt(lent.size()));
                boolean lost = random.nextInt(20) == 0;
                alive -= lost ? 1 : 0;
                decisions =
                        queue.giveBack(lent.remove(connection), lost ? null : connection, random.nextBoolean(), now);
            }
            for (Decision<Integer> decision : decisions) {
                if (decision.connection() == null) {
                    assertThat(decision.borrower().lane.kind).isNotEqualTo(Lane.Kind.PATIENT);
                    if (lent.containsValue((Request) decision.borrower())) {
                        continue; // It is told to stop, and holds its connection until it has.
                    }
                }
                assertThat(waiting.remove(decision.borrower()))
                        .as("decided once, and only while waiting")
                        .isTrue();
                if (decision.connection() != null) {
                    assertThat(lent.put(decision.connection(), (Request) decision.borrower()))
                            .isNull();
                } else {
                    assertThat(queue.idle())
                            .as("refused only with no connection to spare")
                            .isLessThan(2);
                }
            }
            assertThat(queue.holders().size()).isEqualTo(lent.size());
            assertThat(queue.idle()).isEqualTo(alive - lent.size());
            for (Request waiter : waiting) {
                boolean holdsSome =
                        lent.values().stream().anyMatch(holder -> holder.lane.main.equals(waiter.lane.main));
                assertThat(queue.idle()).isLessThanOrEqualTo(holdsSome ? 1 : 0);
            }
        }
    }

    @Example
    void aJobNeverTakesTheLastConnectionFromCallers() {
        var queue = new ConnectionQueue<Integer>(QueuePolicy.DEFAULT, 0, true);
        queue.add(1, 0);
        queue.add(2, 0);
        assertThat(queue.arrive(new Request(new Lane<>(Lane.Kind.CALLERS), null, 0, MS), 0))
                .hasSize(1);
        assertThat(queue.arrive(new Request(new Lane<>(Lane.Kind.JOBS), null, 0, MS), 0))
                .isEmpty();
        assertThat(queue.arrive(new Request(new Lane<>(Lane.Kind.CALLERS), null, 0, MS), 0)
                        .get(0)
                        .connection())
                .isNotNull();
    }

    @Example
    void theQueueIsBounded() {
        var queue = new ConnectionQueue<Integer>(QueuePolicy.DEFAULT, 0, true);
        var lane = new Lane<Integer>(Lane.Kind.CALLERS);
        int refused = 0;
        for (int i = 0; i < ConnectionQueue.MAX_WAITERS_PER_LANE + 7; i++) {
            refused += queue.arrive(new Request(lane, null, 0, 1000 * MS), 0).size();
        }
        assertThat(refused).isEqualTo(7);
    }

    @Property(seed = "1")
    void aStatementTimeoutCoversTheBudgetAndLittleMore(
            @ForAll @LongRange(min = 1, max = 5000) long left, @ForAll @LongRange(max = 3000) long kept) {
        var timeouts = new StatementTimeout(3000);
        long used = timeouts.covers(kept, left) ? kept : timeouts.choose(left);
        assertThat(used).isBetween(Math.min(left, 3000), Math.min(3000, left + Math.max(50, left / 10)));
        assertThat(timeouts.covers(used, left)).isTrue();
    }
}
