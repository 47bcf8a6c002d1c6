package dev.curfew.internal.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.problem.Problem;

/** A key is accepted exactly if it fits the grammar. */
public final class KeyFuzz {
    private static final String GRAMMAR = "[!#-~][ -~]{0,254}|\"([ !#-\\[\\]-~]|\\\\[\"\\\\]){1,255}\"";

    private KeyFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String header = new String(input, ISO_8859_1).strip();
        try {
            RequestKey.parse("key", header);
            assertThat(header).matches(GRAMMAR);
        } catch (Problem refused) {
            assertThat(header).doesNotMatch(GRAMMAR);
        }
    }
}
