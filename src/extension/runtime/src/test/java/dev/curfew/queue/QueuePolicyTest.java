package dev.curfew.queue;

import static dev.curfew.queue.QueueSimulation.percentile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.queue.QueuePolicy.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Why the policy is what it is: each simpler one loses somewhere. */
class QueuePolicyTest {
    private static final QueuePolicy IN_ORDER = (left, need, backlog) -> Verdict.IN_ORDER;
    private static final QueuePolicy NEWEST_FIRST = (left, need, backlog) -> Verdict.NEWEST_FIRST;
    private static final QueuePolicy SKIP_HOPELESS =
            (left, need, backlog) -> left < need * 5 / 4 ? Verdict.REFUSE : Verdict.IN_ORDER;

    private static QueueSimulation run(QueuePolicy policy, double load, int queryMs) {
        return new QueueSimulation(policy, load * 20_000 / queryMs, second -> queryMs);
    }

    @ParameterizedTest
    @CsvSource({"1.2, 40", "2, 40", "5, 40", "10, 40", "2, 200", "5, 200", "10, 200"})
    void goodputStaysAtCapacity(double load, int queryMs) {
        double capacity = 20_000.0 / queryMs;
        assertThat(run(QueuePolicy.DEFAULT, load, queryMs).goodput()).isGreaterThan(0.92 * capacity);
    }

    @Test
    void servingInOrderCollapses() {
        assertThat(run(IN_ORDER, 2, 40).goodput()).isLessThan(25);
    }

    @Test
    void answersAndRefusalsComeEarly() {
        var chosen = run(QueuePolicy.DEFAULT, 5, 40);
        assertThat(percentile(chosen.answers, 0.5)).isLessThan(50);
        assertThat(percentile(chosen.refusals, 0.5)).isLessThan(150);
        assertThat(percentile(run(SKIP_HOPELESS, 5, 40).answers, 0.5)).isGreaterThan(400);
        assertThat(run(NEWEST_FIRST, 5, 40).refusals)
                .as("its losers wait for their 504")
                .isEmpty();
    }

    @Test
    void belowCapacityNobodyIsRefusedOrOvertaken() {
        var chosen = run(QueuePolicy.DEFAULT, 0.88, 40);
        assertThat(chosen.refusals).isEmpty();
        assertThat(percentile(chosen.answers, 0.999))
                .isLessThan(percentile(run(NEWEST_FIRST, 0.88, 40).answers, 0.999));
    }

    @ParameterizedTest
    @CsvSource({
        "20, 1820, 30, 50",
        "10, 1820, 30, 10",
        "4, 950, 30, 20",
        "10, 450, 100, 200",
        "7, 700, 60, 5",
        "20, 250, 200, 1000",
        "20, 950, 350, 100"
    })
    void oneLockedRowLeavesRoomForTheRestOfItsOperation(int size, long budgetMs, int lockedASecond, int othersASecond) {
        var locked = new QueueSimulation.Outliers(lockedASecond, 60_000, null);
        assertThat(new QueueSimulation(QueuePolicy.DEFAULT, size, budgetMs, othersASecond, second -> 2, locked)
                        .shareAnswered())
                .isGreaterThan(0.95);
    }

    @ParameterizedTest
    @CsvSource({"20, 1820, 40, 900", "10, 1820, 12, 1500", "4, 500, 100, 3000", "10, 950, 300, 200"})
    void oneCallersSlowStatementsLeaveRoomForTheOthers(int size, long budgetMs, int slowASecond, int slowMs) {
        var greedy = new QueueSimulation.Outliers(slowASecond, slowMs, "greedy");
        assertThat(new QueueSimulation(QueuePolicy.DEFAULT, size, budgetMs, 50, second -> 5, greedy).shareAnswered())
                .isGreaterThan(0.95);
    }

    @ParameterizedTest
    @CsvSource({"100, 200", "300, 2000"})
    void aDatabaseThatHasBecomeSlowForEveryoneStillGetsItsWorkDone(int queryMs, int perSecond) {
        var run = new QueueSimulation(QueuePolicy.DEFAULT, perSecond, second -> second < 8 ? 2 : queryMs);
        assertThat(run.goodput()).isGreaterThan(0.85 * 20_000 / queryMs);
    }

    @Test
    void anOperationThatHasNeverFinishedAStatementIsRefusedEarlyToo() {
        var run = new QueueSimulation(QueuePolicy.DEFAULT, 200, second -> 60_000);
        assertThat(run.refusals).hasSizeGreaterThan(1000);
    }

    @Test
    void itRecoversByItselfOnceQueriesAreFastAgain() {
        var run = new QueueSimulation(QueuePolicy.DEFAULT, 2000, second -> second < 9 ? 60_000 : 5);
        assertThat(run.refusals).isEmpty();
        assertThat(percentile(run.answers, 0.99)).isLessThan(10);
    }
}
