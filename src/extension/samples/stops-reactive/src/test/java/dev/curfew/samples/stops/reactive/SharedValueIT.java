package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.TestDatabase.Hold;
import dev.curfew.testing.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On stock, a hang-up cancels a cache's load for every waiter, so only a memoized value has a control. */
class SharedValueIT extends AppTest {
    private String path(PriceResource.Sharing sharing, Waits.Kind wait, String caller) {
        return "/price/" + sharing + "/" + wait + "?id=" + id + "&caller=" + caller;
    }

    @ParameterizedTest
    @CsvSource({
        "CACHE, QUERY, HANG_UP",
        "CACHE, QUERY, EXPIRY",
        "CACHE, CALL, HANG_UP",
        "CACHE_BY_HAND, QUERY, HANG_UP",
        "CACHE_BY_HAND, CALL, EXPIRY",
        "CACHE_IN_SESSION, QUERY, HANG_UP",
        "CACHE_IN_SESSION, QUERY, EXPIRY",
        "CACHE_IN_TRANSACTION, QUERY, HANG_UP",
        "CACHE_IN_TRANSACTION, QUERY, EXPIRY",
        "MEMOIZE, QUERY, HANG_UP",
        "MEMOIZE, QUERY, EXPIRY",
        "MEMOIZE, CALL, HANG_UP",
        "MEMOIZE, QUERY, HANG_UP_ON_STOCK"
    })
    void othersGetTheValueWhenTheFirstCallerIsStopped(PriceResource.Sharing sharing, Waits.Kind wait, Stop stop) {
        App app = stop.app();
        List<CompletableFuture<Answer>> second = new ArrayList<>();
        try (var obstacle = new Obstacle(app, wait, id)) {
            stop.request(path(sharing, wait, "first"), () -> {
                obstacle.awaitReached();
                second.add(app.get(path(sharing, wait, "second")).sendAsync());
                app.awaitEntry(id, "asked by second");
            });
        }
        assertThat(second.get(0).join().expect(200).body()).isEqualTo("value");
        assertThat(app.get(path(sharing, wait, "later")).send().expect(200).body())
                .isEqualTo("value");
        assertThat(app.journal(id)).containsOnlyOnce("loading");
        app.awaitNoTransaction();
    }

    @ParameterizedTest
    @CsvSource({"CACHE, first", "CACHE, other", "CACHE_IN_SESSION, other", "MEMOIZE, first", "MEMOIZE, other"})
    void eachWaitersNextQueryStopsWithThatWaiterAlone(PriceResource.Sharing sharing, String leaver) {
        App app = App.of(Build.CURFEW);
        String stayer = leaver.equals("first") ? "other" : "first";
        try (Hold nextQueries = app.shutGate(2);
                var loader = new Obstacle(app, Waits.Kind.QUERY, id);
                Wire first = app.get(path(sharing, Waits.Kind.QUERY, "first")).open()) {
            loader.awaitReached();
            try (Wire other = app.get(path(sharing, Waits.Kind.QUERY, "other")).open()) {
                app.awaitEntry(id, "asked by other");
                loader.release();
                app.awaitStalled(2);
                Map<String, Wire> callers = Map.of("first", first, "other", other);

                callers.get(leaver).close();
                app.awaitStalled(1);
                assertThat(app.db.backends("wait_event_type = 'Lock' AND query LIKE '%-- " + stayer + "%'"))
                        .hasSize(1);
                nextQueries.close();
                assertThat(callers.get(stayer).answer().expect(200).body()).isEqualTo("value");
            }
        }
    }

    @Test
    void aLoaderStillEndsAtTheOperationsLimit() {
        App app = App.of(Build.CURFEW);
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            Stop.HANG_UP.request("/price/limited?id=" + id, obstacle::awaitReached);
            app.awaitStalled(0);
        }
        eventually()
                .until(() -> app.get("/price/limited?id=" + id).send().body().equals("value"));
    }

    @Test
    void aFailureThatTheApplicationKeepsIsNotTriedForEver() {
        App app = App.of(Build.CURFEW);
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            Stop.HANG_UP.request("/price/kept?id=" + id, obstacle::awaitReached);
            app.awaitStalled(0);
        }

        app.getWithNoDeadline("/price/kept?id=" + id).send().expect(500);
    }
}
