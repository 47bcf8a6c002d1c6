package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.Wire;
import java.util.UUID;

/** How a request with a deadline ends early, and on which build. */
enum Stop {
    HANG_UP,
    EXPIRY,
    HANG_UP_ON_STOCK;

    App app() {
        return app(Route.DIRECT);
    }

    App app(Route route) {
        return App.of(this == HANG_UP_ON_STOCK ? Build.STOCK : Build.CURFEW, route);
    }

    void request(String path, Runnable awaitPoint) {
        request(app(), path, awaitPoint);
    }

    /** Sends a request, lets it reach a point, and stops it there. With Curfew, the service then knows of the stop. */
    void request(App app, String path, Runnable awaitPoint) {
        String requestId = UUID.randomUUID().toString();
        try (Wire caller = app.get(path, this == EXPIRY ? App.SHORT_BUDGET_MS : App.LONG_BUDGET_MS)
                .header("X-Request-Id", requestId)
                .open()) {
            awaitPoint.run();
            if (this == EXPIRY) {
                caller.answer().expect(504, "deadline-exceeded");
            }
        }
        if (this == HANG_UP) {
            eventually()
                    .alias("the hang-up is logged")
                    .until(() -> app.service.log().contains(requestId));
        } else if (this == HANG_UP_ON_STOCK) {
            // Stock gives no sign of a hang-up. A further exchange gives it the time to notice.
            app.journal(requestId);
        }
    }
}
