package dev.curfew.shop.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import java.util.List;

/** A limit or a cursor, even one with a good checksum, is refused with a problem or is safe to give to Postgres. */
public final class PageFuzz {
    private PageFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        for (Runnable check : List.<Runnable>of(
                () -> assertThat(Page.of("list", text, null).limit()).isBetween(1, 100),
                () -> assertThat(Page.of("list", null, text).after()).matches(Text::isStorable),
                () -> assertThat(
                                Page.of("list", null, Page.cursor("list", text)).after())
                        .matches(Text::isStorable))) {
            try {
                check.run();
            } catch (Problem refused) {
                assertThat(refused.status()).isEqualTo(400);
            }
        }
    }
}
