package dev.curfew.inbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.problem.Problem;
import dev.curfew.problem.Text;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.BigRange;
import net.jqwik.api.constraints.Scale;
import net.jqwik.api.constraints.Size;

class ParserPropertiesTest {
    @Property(seed = "1")
    void theEarliestTimeoutWinsRoundedDown(
            @ForAll @Size(min = 1, max = 5) List<@BigRange(min = "-1000", max = "1e9") @Scale(3) BigDecimal> values) {
        String list = values.stream().map(BigDecimal::toPlainString).collect(Collectors.joining(" ,\t"));
        long earliest = values.stream().mapToLong(BigDecimal::longValue).min().orElseThrow();
        assertThat(TimeoutHeader.earliest("header", list)).isEqualTo(Math.max(0, earliest));
    }

    @Property(seed = "1")
    void anyTextPassesInAUrlOnceItIsEncoded(@ForAll String text) {
        Assume.that(Text.isStorable(text));
        String encoded = URLEncoder.encode(text, UTF_8);
        assertThatCode(() -> RequestCheck.target("/" + encoded + "?q=" + encoded))
                .doesNotThrowAnyException();
    }

    @Example
    void whatWouldBeMisreadInAUrlIsRefused() {
        for (String uri : List.of(
                "/%", "/%4", "/%zz", "/%+1", "/%-0", "/%00", "/%C3", "/?q=%C3&%A9", "/%C0%80", "/é", "/a;b", "/?q=#")) {
            assertThatThrownBy(() -> RequestCheck.target(uri), uri).isInstanceOf(Problem.class);
        }
    }
}
