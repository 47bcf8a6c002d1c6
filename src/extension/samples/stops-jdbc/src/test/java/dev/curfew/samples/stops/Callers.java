package dev.curfew.samples.stops;

import dev.curfew.testing.Unchecked;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A fixed number of requests from four callers at once. */
final class Callers {
    private Callers() {}

    static <T> List<T> send(int count, IntFunction<T> request) {
        ExecutorService callers = Executors.newFixedThreadPool(4);
        try {
            List<Future<T>> sent = IntStream.range(0, count)
                    .mapToObj(i -> callers.submit(() -> request.apply(i)))
                    .toList();
            return sent.stream().map(answer -> Unchecked.get(answer::get)).toList();
        } finally {
            callers.shutdownNow();
        }
    }
}
