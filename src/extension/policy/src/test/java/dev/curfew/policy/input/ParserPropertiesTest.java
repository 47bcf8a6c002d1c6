package dev.curfew.policy.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import java.net.URLEncoder;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ParserPropertiesTest {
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
