package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.TestDatabase.Hold;

/** Keeps the service's query, call or timer waiting until it is released. */
final class Obstacle implements AutoCloseable {
    private final App app;
    private final Waits.Kind kind;
    private final String id;
    private final Hold gate;
    private boolean released;

    Obstacle(App app, Waits.Kind kind, String id) {
        this.app = app;
        this.kind = kind;
        this.id = id;
        this.gate = kind == Waits.Kind.QUERY ? app.shutGate(1) : () -> {};
        app.partner.rule(call -> {
            if (!call.method().equals("GET")) {
                call.answer(200, "value");
            }
        });
    }

    void awaitReached() {
        switch (kind) {
            case QUERY -> app.awaitStalled(1);
            case CALL -> app.awaitCall(id, 1);
            case TIMER -> app.awaitEntry(id, "paused");
        }
    }

    /** Whether the query or call is still under way. */
    boolean isWaitedFor() {
        return kind == Waits.Kind.QUERY
                ? app.db.stalled() > 0
                : app.calls(id).stream().anyMatch(call -> call.method().equals("GET") && !call.hungUp());
    }

    /** Curfew ends a query or a call by itself. Anything else has to run to its end. */
    void endAfter(Stop stop) {
        if (stop == Stop.HANG_UP_ON_STOCK || kind == Waits.Kind.TIMER) {
            release();
        } else {
            eventually().alias("the " + kind + " is stopped").until(() -> !isWaitedFor());
        }
    }

    void release() {
        if (released) {
            return;
        }
        released = true;
        switch (kind) {
            case QUERY -> gate.close();
            case CALL ->
                app.calls(id).stream()
                        .filter(call -> call.method().equals("GET"))
                        .forEach(call -> call.answer(200, "value"));
            case TIMER -> app.resume(id);
        }
    }

    @Override
    public void close() {
        release();
    }
}
