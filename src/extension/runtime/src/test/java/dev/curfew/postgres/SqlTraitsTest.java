package dev.curfew.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTraitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET statement_timeout = 100",
                "set local\n STATEMENT_TIMEOUT to '1s'",
                "SELECT 1; RESET statement_timeout",
                "SELECT set_config('statement_timeout', $1, false)",
                "UPDATE pg_settings SET setting = 5 WHERE name = 'statement_timeout'",
                " reset all",
                "DISCARD ALL"
            })
    void whatMaySetTheTimeoutIsNoticed(String sql) {
        assertThat(SqlTraits.of(sql).setsTimeout()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT current_setting('statement_timeout')",
                "SHOW statement_timeout",
                "UPDATE sessions SET idle_timeout = $1"
            })
    void whatOnlyMentionsOneCostsNoRoundTrip(String sql) {
        assertThat(SqlTraits.of(sql).setsTimeout()).isFalse();
    }
}
