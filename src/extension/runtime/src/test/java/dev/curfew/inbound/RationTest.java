package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RationTest {
    private static final long MS = 1_000_000;
    private static final int TURN_MS = 20;

    private final Ration ration = new Ration(0);

    /** In each turn, other rules refuse the forced requests and pass the rest. Returns how many get in at a turn. */
    private double admittedPerTurn(int fromMs, int toMs, int passed, int forced) {
        double admitted = 0;
        for (int ms = fromMs; ms < toMs; ms += TURN_MS) {
            for (int i = 0; i < forced; i++) {
                ration.forced(ms * MS);
            }
            int ahead = 0;
            for (int i = 0; i < passed; i++) {
                ahead += ration.refuses(ahead, ms * MS) ? 0 : 1;
            }
            admitted += ahead;
        }
        return admitted * TURN_MS / (toMs - fromMs);
    }

    @Test
    void longTurnsAreThinnedOutButNeverBelowWhatTheTrialLetIn() {
        assertThat(admittedPerTurn(0, 200, 100, 100)).isEqualTo(100);
        assertThat(admittedPerTurn(200, 5000, 200, 0)).isBetween(99.0, 110.0);
    }

    @Test
    void shortTurnsAreLeftWhole() {
        admittedPerTurn(0, 200, 1, 3);
        assertThat(admittedPerTurn(200, 5000, 3, 1)).isEqualTo(3);
    }

    @Test
    void howeverManyAreRefusedATurnKeepsEnoughToShareAStatement() {
        admittedPerTurn(0, 200, 1, 199);
        assertThat(admittedPerTurn(200, 5000, 200, 0)).isEqualTo(16);
    }

    @Test
    void oneRefusalByAnotherRuleBringsNoMore() {
        ration.forced(0);
        assertThat(admittedPerTurn(0, 5000, 200, 0)).isEqualTo(200);
    }

    @Test
    void itEndsSoonAfterTheLoadFalls() {
        admittedPerTurn(0, 1000, 10, 190);
        admittedPerTurn(1000, 1400, 80, 0);
        assertThat(admittedPerTurn(1400, 5000, 80, 0)).isEqualTo(80);
    }

    @Test
    void itsOwnRefusalsBeginNoNewRound() {
        admittedPerTurn(0, 200, 100, 100);
        admittedPerTurn(200, 5000, 200, 0);
        assertThat(admittedPerTurn(5000, 9000, 200, 0)).isEqualTo(200);

        assertThat(admittedPerTurn(9000, 9200, 100, 100)).isEqualTo(100);
        assertThat(admittedPerTurn(9200, 14_000, 200, 0)).isLessThan(110);
    }
}
