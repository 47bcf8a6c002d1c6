package dev.curfew.policy.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.QueryStringDecoder;

/** A URL is refused with a problem, or gives something usable. */
public final class TargetFuzz {
    private TargetFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, ISO_8859_1);
        try {
            RequestCheck.target("/" + text);
            var url = new QueryStringDecoder("/" + text);
            assertThat(url.path() + url.parameters()).matches(Text::isStorable);
        } catch (Problem refused) {
            assertThat(refused.status()).isEqualTo(400);
        }
    }
}
