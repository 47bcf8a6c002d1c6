package dev.curfew.internal.reactive;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.vertx.core.Future;

/** Tells an answer that is late from one that a busy event loop has not read yet. */
final class ReadTimeout {
    private ReadTimeout() {}

    /** Runs the action unless the answer comes in time. Call it on the loop, which is the one that reads the answer. */
    static void watch(EventLoop loop, Future<?> answer, long nanos, Runnable action) {
        Runnable look = () -> {
            if (!answer.isComplete()) {
                action.run();
            }
        };
        // A timer, unlike a task, waits until the loop has read its sockets again.
        var timer = loop.schedule(() -> loop.schedule(look, 0, NANOSECONDS), nanos, NANOSECONDS);
        answer.onComplete(done -> timer.cancel(false));
    }
}
