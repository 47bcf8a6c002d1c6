package dev.curfew.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.BigRange;
import net.jqwik.api.constraints.Scale;
import net.jqwik.api.constraints.Size;

class TimeoutHeaderTest {
    @Property(seed = "1")
    void theEarliestTimeoutWinsRoundedDown(
            @ForAll @Size(min = 1, max = 5) List<@BigRange(min = "-1000", max = "1e9") @Scale(3) BigDecimal> values) {
        String list = values.stream().map(BigDecimal::toPlainString).collect(Collectors.joining(" ,\t"));
        long earliest = values.stream().mapToLong(BigDecimal::longValue).min().orElseThrow();
        assertThat(TimeoutHeader.earliest("header", list)).isEqualTo(Math.max(0, earliest));
    }
}
