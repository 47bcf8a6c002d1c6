package dev.curfew.internal.scope;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class BudgetPropertiesTest {
    @Property(seed = "1")
    void theBudgetIsTheSmallerOfOfferAndLimitAndNeverOverflows(
            @ForAll long timeout,
            @ForAll @LongRange(max = 1000) long margin,
            @ForAll @LongRange(min = 1, max = 100_000) long limit) {
        BigInteger offer =
                BigInteger.valueOf(timeout).subtract(BigInteger.valueOf(margin)).max(BigInteger.ZERO);
        long expected = offer.min(BigInteger.valueOf(limit)).longValueExact();
        assertThat(Budget.of(Budget.offer(timeout, margin), limit)).isEqualTo(new Budget(expected, expected < limit));
    }

    @Example
    void theLimitIsP99TimesTheMultiplierPlusTheRoundTrip() {
        assertThat(Budget.limit(600, 3.0, 20)).isEqualTo(1820);
        assertThat(Budget.limit(77, 2.5, 0)).isEqualTo(193);
    }
}
