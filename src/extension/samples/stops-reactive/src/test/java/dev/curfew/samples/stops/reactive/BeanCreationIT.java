package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BeanCreationIT extends AppTest {
    @ParameterizedTest
    @EnumSource
    void aTimerSetInPostConstructOutlivesTheRequestThatCreatedTheBean(Stop stop) {
        App app = stop.app();
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            stop.request("/heartbeat?id=" + id, obstacle::awaitReached);
            obstacle.endAfter(stop);
            int before = app.journal(id).size();
            eventually().until(() -> app.journal(id).size() > before + 12);
            assertThat(app.journal(id)).containsOnly("beat");
        } finally {
            app.service.http().request("DELETE", "/heartbeat").send().expect(204);
        }
    }
}
