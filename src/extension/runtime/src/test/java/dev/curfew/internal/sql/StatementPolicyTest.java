package dev.curfew.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.sql.StatementPolicy.Cancel;
import dev.curfew.internal.sql.StatementPolicy.Sender;
import dev.curfew.internal.sql.StatementPolicy.Situation;
import dev.curfew.internal.sql.StatementPolicy.Timeout;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "UPDATE t SET a = 1,  WAITS,                    direct,              false, FROM_BUDGET, UNLESS_STANDBY",
        "UPDATE t SET a = 1,  WAITS,                    standby,             true,  FROM_BUDGET, UNLESS_STANDBY",
        "UPDATE t SET a = 1,  WAITS,                    pooled,              true,  UNCHANGED,   UNLESS_STANDBY",
        "UPDATE t SET a = 1,  WAITS,                    pooled transaction,  false, FROM_BUDGET, ALWAYS",
        "UPDATE t SET a = 1,  MAY_LEAVE,                transaction,         false, OWN,         ALWAYS",
        "UPDATE t SET a = 1,  MAY_LEAVE_BUT_CAN_REPEAT, direct,              false, FROM_BUDGET, UNLESS_STANDBY",
        "CALL commits(),      MAY_LEAVE_BUT_CAN_REPEAT, direct,              false, OWN,         UNLESS_STANDBY",
        "CALL commits(),      WAITS,                    standby,             true,  OWN,         UNLESS_STANDBY",
        "CALL commits(),      WAITS,                    standby transaction, false, FROM_BUDGET, ALWAYS",
        "REINDEX TABLE CONCURRENTLY t, MAY_LEAVE_BUT_CAN_REPEAT, direct,     false, OWN,         UNLESS_STANDBY",
        "BEGIN,               WAITS,                    standby,             false, OWN,         UNLESS_STANDBY",
        "COMMIT,              WAITS,                    transaction,         false, UNCHANGED,   NEVER",
        "RESET ROLE,          WAITS,                    pooled,              false, UNCHANGED,   NEVER"
    })
    void aStatementIsSentAsItsSituationAllows(
            String text, Sender sender, String situation, boolean wrapped, Timeout timeout, Cancel cancel) {
        SqlTraits sql = SqlTraits.of(text);
        var where = new Situation(
                situation.contains("transaction"), situation.contains("pooled"), situation.contains("standby"));
        assertThat(StatementPolicy.needsTransaction(sql, true, where)).isEqualTo(wrapped);
        assertThat(StatementPolicy.needsTransaction(sql, false, where)).isFalse();
        assertThat(StatementPolicy.timeout(sql, sender, where)).isEqualTo(timeout);
        assertThat(StatementPolicy.cancel(sql, where.inTransaction())).isEqualTo(cancel);
    }

    @Test
    void ourTimeoutIsSetAgainAfterARollbackToASavepoint() {
        var timeouts = new SessionTimeouts("0", "0");
        timeouts.inTransaction(true);
        assertThat(timeouts.fit(1000, Budget.NONE, false)).startsWith("SET LOCAL statement_timeout = 1050");
        assertThat(timeouts.fit(1000, Budget.NONE, false)).isNull();
        timeouts.ran(SqlTraits.of("ROLLBACK TO SAVEPOINT a"), true);
        assertThat(timeouts.fit(1000, Budget.NONE, false)).startsWith("SET LOCAL statement_timeout = 1050");
    }

    @Test
    void whatARollbackToASavepointBringsBackIsKnownForOurs() {
        var timeouts = new SessionTimeouts("0", "0");
        timeouts.inTransaction(true);
        timeouts.fit(1000, Budget.NONE, false);
        String ours = timeouts.statementMs() + "ms";
        timeouts.ran(SqlTraits.of("SET LOCAL statement_timeout = 200"), true);
        timeouts.shown("200ms", "0");
        timeouts.ran(SqlTraits.of("ROLLBACK TO SAVEPOINT a"), true);
        assertThat(timeouts.needsShow()).isTrue();
        timeouts.shown(ours, "0");
        assertThat(timeouts.fit(Budget.NONE, Budget.NONE, false)).isEqualTo("SET LOCAL statement_timeout = 0");
    }

    @Test
    void aTimeoutThatIsSetInATransactionIsAskedForThenAndAfterIt() {
        var timeouts = new SessionTimeouts("0", "0");
        timeouts.ran(SqlTraits.of("SET statement_timeout = 200"), true);
        assertThat(timeouts.needsShow()).isTrue();
        timeouts.shown("200ms", "0");
        assertThat(timeouts.needsShow()).isFalse();
        timeouts.inTransaction(false);
        assertThat(timeouts.needsShow()).isTrue();
    }

    @Test
    void thatThereIsNoStandbyIsTrustedOnlyForAWhile() {
        var standby = new StandbyStatus();
        assertThat(standby.isKnown(0)).isFalse();
        standby.learn(false, 0);
        assertThat(standby.isDue(999_000_000)).isFalse();
        assertThat(standby.isDue(1_000_000_000)).isTrue();
        assertThat(standby.isKnown(2_999_000_000L)).isTrue();
        assertThat(standby.isKnown(3_000_000_000L)).isFalse();
    }

    @Test
    void cancelsBackOffToALongestPause() {
        assertThat(LongStream.generate(new CancelSchedule()::nextPauseMs).limit(6))
                .containsExactly(40L, 80L, 160L, 320L, 640L, 640L);
    }
}
