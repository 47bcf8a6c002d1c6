package dev.curfew.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTraitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET app.tenant = 'a'",
                " /* clean up */ reset role;",
                "DISCARD ALL",
                "UNLISTEN *",
                "SELECT set_config('app.tenant', $1, false)",
                "select PG_ADVISORY_UNLOCK(hashtext(?))",
                "RESET ROLE; RESET app.tenant"
            })
    void cleanUpOnlyTouchesTheSession(String sql) {
        assertThat(SqlTraits.of(sql).onlyTouchesSession()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE accounts SET balance = 0",
                "RESET ROLE; DELETE FROM accounts",
                "SET CONSTRAINTS ALL IMMEDIATE",
                "SELECT set_config('app.tenant', name, false) FROM tenants",
                "SELECT pg_advisory_lock(1)",
                "SELECT 'RESET ALL'",
                "-- RESET ALL\nSELECT 1"
            })
    void whatOnlyLooksLikeCleanUpCanBeStopped(String sql) {
        assertThat(SqlTraits.of(sql).onlyTouchesSession()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "COMMIT, true, false, true",
        "end;, true, false, true",
        "PREPARE TRANSACTION 'a', true, false, true",
        "Rollback, false, true, true",
        "ROLLBACK TO SAVEPOINT a, false, false, false",
        "ROLLBACK TO a; RELEASE a, false, false, false",
        "DELETE FROM accounts; COMMIT, false, false, true"
    })
    void theEndOfATransactionIsToldFromWorkInIt(String sql, boolean commits, boolean rollsBack, boolean mayEnd) {
        assertThat(SqlTraits.of(sql).mayEndTransaction()).isEqualTo(mayEnd);
        assertThat(SqlTraits.of(sql).controlsTransaction()).isTrue();
        assertThat(SqlTraits.of(sql).commits()).isEqualTo(commits);
        assertThat(SqlTraits.of(sql).rollsBack()).isEqualTo(rollsBack);
    }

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
