package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Wire;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoDeadlineIT extends AppTest {
    /** A write has no deadline even if it carries a timeout. */
    private Http.Request request(App app, String method, Waits.Kind wait) {
        Http.Request request = app.service
                .http()
                .request(method, "/plain/" + wait + "?id=" + id)
                .header("X-Request-Id", id);
        return method.equals("POST") ? request.timeoutMs(App.LONG_BUDGET_MS) : request;
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, GET", "CURFEW, POST", "STOCK, GET", "STOCK, POST"})
    void aHangUpCancelsNoStatement(Build build, String method) {
        App app = App.of(build);
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            try (Wire caller = request(app, method, Waits.Kind.QUERY).open()) {
                obstacle.awaitReached();
            }
            app.awaitEntry(id, "request ended");
            eventually().during(A_WHILE).until(obstacle::isWaitedFor);
            assertThat(app.journal(id)).contains("request cancelled");
        }
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, GET", "CURFEW, POST", "STOCK, GET", "STOCK, POST"})
    void aCallCarriesNoHeaderOfOurs(Build build, String method) {
        App app = App.of(build);
        app.partner.rule(call -> call.answer(200, "value"));
        request(app, method, Waits.Kind.CALL).send().expect(200);
        Exchange call = app.awaitCall(id, 1);
        assertThat(Stream.of("X-Request-Timeout-Ms", "X-Request-Id", "X-Request-Criticality"))
                .filteredOn(name -> call.header(name) != null)
                .isEmpty();
    }
}
