package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RationTest {
    private static final long MS = 1_000_000;

    private final Ration ration = new Ration(0);

    /** Each turn has the same number of requests that no other rule refuses. Returns the share of them that got in. */
    private double shareAdmitted(int fromMs, int toMs, int perTurn, int forcedPerTurn) {
        int admitted = 0;
        int sent = 0;
        for (int ms = fromMs; ms < toMs; ms += 20) {
            for (int i = 0; i < forcedPerTurn; i++) {
                ration.forced(ms * MS);
            }
            int ahead = 0;
            for (int i = 0; i < perTurn; i++) {
                ahead += ration.refuses(ahead, ms * MS) ? 0 : 1;
            }
            admitted += ahead;
            sent += perTurn;
        }
        return (double) admitted / sent;
    }

    @Test
    void afterATrialItThinsOutLongTurnsButNeverBelowThreeQuarters() {
        assertThat(shareAdmitted(0, 200, 200, 50)).isEqualTo(1);
        assertThat(shareAdmitted(200, 5000, 200, 0)).isBetween(0.73, 0.8);
    }

    @Test
    void shortTurnsAreLeftWhole() {
        assertThat(shareAdmitted(0, 5000, 4, 1)).isEqualTo(1);
    }

    @Test
    void oneRefusalByAnotherRuleBringsNoMore() {
        ration.forced(0);
        assertThat(shareAdmitted(0, 5000, 200, 0)).isEqualTo(1);
    }

    @Test
    void itsOwnRefusalsBeginNoNewRound() {
        shareAdmitted(0, 200, 200, 50);
        shareAdmitted(200, 5020, 200, 0);
        assertThat(shareAdmitted(5020, 9000, 200, 0)).isEqualTo(1);

        assertThat(shareAdmitted(9000, 9200, 200, 50)).isEqualTo(1);
        assertThat(shareAdmitted(9200, 14_000, 200, 0)).isLessThan(0.8);
    }
}
