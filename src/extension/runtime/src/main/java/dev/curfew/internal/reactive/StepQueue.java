package dev.curfew.internal.reactive;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Runs asynchronous steps one at a time, in order. It belongs to one event loop. */
final class StepQueue {
    private final ArrayDeque<Runnable> waiting = new ArrayDeque<>(4);
    private boolean busy;
    private boolean draining;

    /** The next step begins before this one's result is handled, so a connection is at work again by then. */
    <R> void add(Supplier<? extends Future<? extends R>> step, Promise<R> done) {
        waiting.add(() -> begin(step).onComplete(result -> {
            busy = false;
            drain();
            if (result.succeeded()) {
                done.complete(result.result());
            } else {
                done.fail(result.cause());
            }
        }));
        drain();
    }

    private static <R> Future<? extends R> begin(Supplier<? extends Future<? extends R>> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            return Future.failedFuture(e);
        }
    }

    private void drain() {
        if (!draining) {
            draining = true;
            try {
                while (!busy && !waiting.isEmpty()) {
                    busy = true;
                    waiting.remove().run();
                }
            } finally {
                draining = false;
            }
        }
    }
}
