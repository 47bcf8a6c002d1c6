package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParticularStatementsIT extends AppTest {
    static Stream<Arguments> everywhere() {
        return Stream.of(Route.values())
                .flatMap(route -> Stream.of(Build.values()).map(build -> Arguments.of(route, build)));
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void aBatchOfCallsThatCommitWritesEachRowOnce(Route route, Build build) {
        App app = App.of(build, route);
        app.get("/statement/call-batch?id=" + id).send().expect(204);
        assertThat(app.notes(id)).isEqualTo(3);
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void aParameterOfUnknownTypeGetsTheDriversSecondTry(Route route, Build build) {
        App app = App.of(build, route);
        app.db.execute("INSERT INTO note (name) VALUES (?)", id);
        assertThat(app.get("/statement/optional-filter?id=" + id)
                        .send()
                        .expect(200)
                        .body())
                .isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource
    void writesAndReadsWorkInPgBouncersStatementMode(Build build) {
        App app = App.of(build, Route.STATEMENT_POOLER);
        for (String write : List.of("insert", "call", "do")) {
            app.get("/statement/" + write + "?id=" + id).send().expect(204);
        }
        assertThat(app.get("/statement/panache-count?id=" + id)
                        .send()
                        .expect(200)
                        .body())
                .isEqualTo("3");
        assertThat(app.pooler.database().column("SHOW statement_timeout")).containsExactly("0");
    }

    @ParameterizedTest
    @EnumSource
    void aStoppedCursorLeavesNoPreparedStatementBehindPgBouncer(Stop stop) throws Exception {
        App app = stop.app(Route.TRANSACTION_POOLER);
        try (Connection nextClient = app.pooler.database().connect();
                var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            // It queues in the pooler, so it gets the only server connection the moment that the service gives that up.
            var leftBehind = new FutureTask<>(() -> preparedStatements(nextClient));
            stop.request(app, "/statement/cursor", () -> {
                obstacle.awaitReached();
                new Thread(leftBehind).start();
                eventually().until(() -> app.pooler.waiting() > 0);
            });
            obstacle.endAfter(stop);
            assertThat(leftBehind.get(20, TimeUnit.SECONDS)).isZero();
        }
        assertThat(app.get("/statement/cursor").send().expect(200).body()).isEqualTo("6");
    }

    private static int preparedStatements(Connection connection) throws SQLException {
        try (Statement sql = connection.createStatement();
                ResultSet rows = sql.executeQuery("SELECT count(*) FROM pg_prepared_statements")) {
            rows.next();
            return rows.getInt(1);
        }
    }
}
