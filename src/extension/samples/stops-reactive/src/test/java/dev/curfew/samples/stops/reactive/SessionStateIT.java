package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SessionStateIT extends AppTest {
    @ParameterizedTest
    @CsvSource({
        "SEARCH_PATH, QUERY, HANG_UP",
        "SEARCH_PATH, QUERY, EXPIRY",
        "SEARCH_PATH, QUERY, HANG_UP_ON_STOCK",
        "SEARCH_PATH, TIMER, HANG_UP",
        "SEARCH_PATH, TIMER, EXPIRY",
        "SEARCH_PATH, TIMER, HANG_UP_ON_STOCK",
        "SEARCH_PATH, CALL, HANG_UP",
        "ADVISORY_LOCK, QUERY, HANG_UP",
        "ADVISORY_LOCK, QUERY, HANG_UP_ON_STOCK",
        "ADVISORY_LOCK, TIMER, HANG_UP",
        "ADVISORY_LOCK, TIMER, HANG_UP_ON_STOCK",
        "SET_CONFIG, TIMER, HANG_UP",
        "SET_CONFIG, TIMER, HANG_UP_ON_STOCK",
        "LISTEN, TIMER, HANG_UP",
        "LISTEN, TIMER, HANG_UP_ON_STOCK"
    })
    void theNextUserGetsACleanConnection(SessionStateResource.State state, Waits.Kind wait, Stop stop) {
        App app = stop.app();
        try (var obstacle = new Obstacle(app, wait, id)) {
            stop.request("/session/" + state + "/" + wait + "?id=" + id, obstacle::awaitReached);
            if (wait == Waits.Kind.TIMER) {
                app.awaitEntry(id, "request cancelled");
            }
            obstacle.endAfter(stop);
        }
        assertThat(app.connections()).allSatisfy(connection -> {
            assertThat(connection.path("searchPath").asText()).isEqualTo("\"$user\", public");
            assertThat(connection.path("locks").asInt()).as("locks").isZero();
            assertThat(connection.path("channels").asInt()).as("channels").isZero();
        });
        eventually()
                .until(() -> app.db
                        .backends("pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')")
                        .isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void aCancelThatIsFollowedByAResetKeepsItsBackend(Stop stop) {
        List<String> before = stop.app().connections().findValuesAsText("pid");
        stopDuring(Waits.Kind.QUERY, stop, "/session/SEARCH_PATH");
        JsonNode after = stop.app().connections();
        assertThat(after.findValuesAsText("pid")).containsExactlyInAnyOrderElementsOf(before);
        assertThat(after.findValuesAsText("searchPath")).containsOnly("\"$user\", public");
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, false", "CURFEW, true", "STOCK, false", "STOCK, true"})
    void puttingBackTheTimeoutThatWasShownLeavesNoBudgetOnTheConnection(Build build, boolean setConfig) {
        App app = App.of(build);
        app.get("/session/borrow-timeout?setConfig=" + setConfig, 10_000).send().expect(204);
        assertThat(app.connections().findValuesAsText("statementTimeout")).containsOnly("0");
    }

    @Test
    void aResetThatOurCancelSkipsLeavesNothingOnTheConnection() {
        App app = Stop.EXPIRY.app();

        Stop.EXPIRY.request("/session/reset-on-result?id=" + id, () -> app.awaitEntry(id, "paused"));

        app.awaitEntry(id, "request cancelled");
        assertThat(app.connections().findValuesAsText("searchPath")).containsOnly("\"$user\", public");
    }
}
