package dev.curfew.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class StatementTimeoutTest {
    @Property(seed = "1")
    void itCoversTheBudgetAndLittleMore(
            @ForAll @LongRange(min = 1, max = 5000) long left, @ForAll @LongRange(max = 3000) long kept) {
        var timeouts = new StatementTimeout(3000);
        long used = timeouts.covers(kept, left) ? kept : timeouts.choose(left);
        assertThat(used).isBetween(Math.min(left, 3000), Math.min(3000, left + Math.max(50, left / 10)));
        assertThat(timeouts.covers(used, left)).isTrue();
    }

    @Test
    void aTimeoutThatCouldFireBeforeTheDeadlineCoversNothing() {
        assertThat(new StatementTimeout(3000).covers(1950, 1950)).isFalse();
        assertThat(new StatementTimeout(3000).covers(1950, 1949)).isTrue();
        assertThat(new StatementTimeout(3000).covers(3000, 3000)).isTrue();
    }
}
