package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CleanUpIT extends AppTest {
    private void assertTheRowIsFreed(String style, Waits.Kind wait, Stop stop) {
        App app = stop.app();
        try (var obstacle = new Obstacle(app, wait, id)) {
            stop.request("/claim/" + style + "/" + wait + "?id=" + id, () -> {
                obstacle.awaitReached();
                assertThat(app.notes(id)).as("taken").isOne();
            });
            obstacle.endAfter(stop);
            eventually()
                    .untilAsserted(
                            () -> assertThat(app.notes(id)).as("still taken").isZero());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "eventually, QUERY, HANG_UP",
        "eventually, QUERY, EXPIRY",
        "eventually, QUERY, HANG_UP_ON_STOCK",
        "eventually, TIMER, HANG_UP",
        "eventually, TIMER, HANG_UP_ON_STOCK",
        "second-connection, QUERY, HANG_UP",
        "second-connection, QUERY, HANG_UP_ON_STOCK",
        "on-failure, QUERY, HANG_UP",
        "on-failure, CALL, HANG_UP",
        "on-failure, CALL, EXPIRY",
        "panache, QUERY, HANG_UP"
    })
    void cleanUpMayCommit(String style, Waits.Kind wait, Stop stop) {
        assertTheRowIsFreed(style, wait, stop);
    }

    @ParameterizedTest
    @CsvSource({"QUERY, HANG_UP", "QUERY, EXPIRY", "TIMER, HANG_UP"})
    void cleanUpStillSeesItsRequestScopedBeans(Waits.Kind wait, Stop stop) {
        assertTheRowIsFreed("request-scoped", wait, stop);
    }

    @ParameterizedTest
    @EnumSource
    void cleanUpMayCallAnotherService(Stop stop) {
        stopDuring(Waits.Kind.QUERY, stop, "/claim/remote");
        assertThat(stop.app().awaitCall(id, 1).method()).isEqualTo("POST");
    }
}
