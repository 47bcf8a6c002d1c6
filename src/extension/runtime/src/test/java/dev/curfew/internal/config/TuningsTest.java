package dev.curfew.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.deadline.Mode;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuningsTest {
    @Test
    void aFileIsReadAsPeopleWriteIt() throws IOException {
        Tunings read = Tunings.parse(
                "\uFEFFcurfew.mode = Observe \r\n# a comment\ncurfew.operations.\"a.b\".limit: 2S\ncurfew.deadline.p99=\n");

        assertThat(read.of("a.b", Tuning.NONE, true))
                .isEqualTo(new Tuning(Mode.OBSERVE, Duration.ofSeconds(2), null, null));
        assertThat(read.of("other", Tuning.NONE, true)).isEqualTo(new Tuning(Mode.OBSERVE, null, null, null));
    }

    @ParameterizedTest
    @CsvSource({
        "curfew.mode=on, curfew.mode is invalid. It must be one of",
        "curfew.deadline.limit=0ms, curfew.deadline.limit is invalid. It must be from 1ms",
        "curfew.operations.a.p99=soon, curfew.operations.a.p99 is invalid. It must be a time",
        "curfew.operations.a.p99=99999999999999999999s, curfew.operations.a.p99 is invalid",
        "curfew.deadline.p99=1s;curfew.deadline.limit=1s, curfew.deadline.limit and curfew.deadline.p99",
        "curfew.deadline.clean-up=1s, curfew.deadline.clean-up is not",
        "curfew.limit=1s, curfew.limit is not"
    })
    void aBadLineIsNamed(String lines, String message) {
        assertThatThrownBy(() -> Tunings.parse(lines.replace(';', '\n'))).hasMessageContaining(message);
    }

    @Test
    void aLimitAndAP99ReplaceEachOtherAndTheLevelComesBeforeTheSource() throws IOException {
        Tunings fixed = Tunings.parse(
                "curfew.operations.own.limit=1s\ncurfew.operations.both.limit=2s\ncurfew.deadline.limit=3s");
        Tunings live = Tunings.parse("curfew.operations.both.p99=4s\ncurfew.deadline.p99=5s")
                .over(fixed);
        var annotated = new Tuning(null, Duration.ofSeconds(6), null, null);

        assertThat(live.of("own", annotated, true)).isEqualTo(new Tuning(null, Duration.ofSeconds(1), null, null));
        assertThat(live.of("both", annotated, true)).isEqualTo(new Tuning(null, null, Duration.ofSeconds(4), null));
        assertThat(live.of("other", annotated, true)).isEqualTo(annotated);
        assertThat(live.of("other", Tuning.NONE, true)).isEqualTo(new Tuning(null, null, Duration.ofSeconds(5), null));
        assertThat(live.of("other", Tuning.NONE, false)).isEqualTo(Tuning.NONE);
    }
}
