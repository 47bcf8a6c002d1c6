package dev.curfew.internal.scope;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.scope.Phase.Event;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PhaseTest {
    @ParameterizedTest
    @CsvSource({
        "ANSWER STOP FAILURE, LAPSED",
        "STOP ANSWER, STOPPED",
        "STOP TIME_UP METHOD_ENDED, STOPPED",
        "STOP FAILURE METHOD_ENDED, CLEANING_UP",
        "STOP FAILURE TIME_UP FAILURE ANSWER, OVERDUE",
        "STOP FAILURE TIME_UP METHOD_ENDED, LAPSED",
        "FAILURE ANSWER, LAPSED",
        "FAILURE STOP, CLEANING_UP"
    })
    void eventsLeadToTheirPhase(String events, Phase expected) {
        Phase phase = Phase.RUNNING;
        for (String event : events.split(" ", -1)) {
            phase = phase.after(Event.valueOf(event));
        }
        assertThat(phase).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource
    void noEventLeadsBack(Event event) {
        assertThat(Phase.values())
                .allSatisfy(phase -> assertThat(phase.after(event)).isGreaterThanOrEqualTo(phase));
    }
}
