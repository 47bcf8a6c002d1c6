package dev.curfew.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.overload.DeadlineQueue.Decision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class DeadlineQueueTest {
    private static final long MS = 1_000_000;

    private static final class Waiter extends Borrower<Integer> {
        Waiter(Claim claim) {
            super(null, claim);
        }

        @Override
        protected void lend(Integer resource) {}

        @Override
        protected void refuse(Throwable reason) {}

        @Override
        protected boolean isPreemptible() {
            return true;
        }
    }

    @Property(seed = "1", tries = 300)
    void nothingIsLostOrLentTwiceAndNobodyIsForgotten(@ForAll long seed, @ForAll @IntRange(min = 1, max = 6) int size) {
        var random = new Random(seed);
        var queue = new DeadlineQueue<Integer>(size);
        List<Borrower<Integer>> waiting = new ArrayList<>();
        Map<Integer, Borrower<Integer>> lent = new HashMap<>();
        int made = 0;
        int alive = 0;
        long now = 0;
        for (int step = 0; step < 500 || !waiting.isEmpty() || !lent.isEmpty(); step++) {
            assertThat(step).isLessThan(50_000);
            now += random.nextInt(20) * MS;
            int event = random.nextInt(10);
            List<Decision<Integer>> decisions = List.of();
            if (event < 4 && step < 500) {
                var waiter = new Waiter(new Claim(
                        "op" + random.nextInt(2),
                        oneOf(Criticality.values(), random),
                        oneOf(Claim.Kind.values(), random),
                        random.nextInt(2),
                        now + random.nextInt(2000) * MS,
                        random.nextInt(4) == 0));
                waiting.add(waiter);
                decisions = queue.arrive(waiter, now);
            } else if (event == 4 && !waiting.isEmpty()) {
                assertThat(queue.leave(waiting.remove(random.nextInt(waiting.size()))))
                        .isTrue();
            } else if (event == 5) {
                decisions = alive < size && ++alive > 0 ? queue.add(made++, now) : queue.review(now);
            } else if (!lent.isEmpty()) {
                Integer resource = List.copyOf(lent.keySet()).get(random.nextInt(lent.size()));
                boolean lost = random.nextInt(20) == 0;
                alive -= lost ? 1 : 0;
                decisions = queue.giveBack(lent.remove(resource), lost ? null : resource, random.nextBoolean(), now);
            }
            for (Decision<Integer> decision : decisions) {
                Borrower<Integer> decided = decision.borrower();
                assertThat(decision.resource() != null || decided.claim.kind().isRefusable())
                        .isTrue();
                assertThat(decided.preempted ? lent.containsValue(decided) : waiting.remove(decided))
                        .as("decided once")
                        .isTrue();
                if (decision.resource() != null) {
                    assertThat(lent.put(decision.resource(), decided)).isNull();
                }
            }
            assertThat(queue.holders()).containsExactlyInAnyOrderElementsOf(lent.values());
            assertThat(queue.idle()).isEqualTo(alive - lent.size());
            assertThat(waiting.isEmpty() || queue.idle() <= (lent.isEmpty() ? 0 : 1))
                    .as("nobody waits while there is room")
                    .isTrue();
        }
    }

    @Example
    void theQueueIsBounded() {
        var queue = new DeadlineQueue<Integer>(1);
        var claim = new Claim("op", Criticality.NORMAL, Claim.Kind.REQUEST, null, 1000 * MS, false);
        int refused = 0;
        for (int i = 0; i < DeadlineQueue.MOST_WAITERS + 7; i++) {
            refused += queue.arrive(new Waiter(claim), 0).size();
        }
        assertThat(refused).isEqualTo(7);
    }

    private static <T> T oneOf(T[] choices, Random random) {
        return choices[random.nextInt(choices.length)];
    }
}
