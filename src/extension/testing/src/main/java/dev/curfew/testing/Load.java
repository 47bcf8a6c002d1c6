package dev.curfew.testing;

import static dev.curfew.testing.Patience.eventually;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Callers that each send one request after another until closed, and never retry. */
public final class Load implements AutoCloseable {
    private final Map<String, Integer> results = new ConcurrentHashMap<>();
    private final List<Thread> callers;
    private volatile boolean closed;

    public Load(int count, Supplier<Http.Request> requests) {
        Runnable caller = () -> {
            while (!closed) {
                results.merge(send(requests.get()), 1, Integer::sum);
            }
        };
        callers = Stream.generate(() -> new Thread(caller)).limit(count).toList();
        callers.forEach(Thread::start);
    }

    /** How often each result came: {@code 201}, {@code 503 overloaded}, or the exception. */
    public Map<String, Integer> results() {
        return results;
    }

    public void awaitMore(int count, String result) {
        int target = results.getOrDefault(result, 0) + count;
        eventually().atMost(Duration.ofMinutes(1)).until(this::results, seen -> seen.getOrDefault(result, 0) >= target);
    }

    @Override
    public void close() {
        closed = true;
        callers.forEach(caller -> Unchecked.run(caller::join));
    }

    private static String send(Http.Request request) {
        try {
            Answer answer = request.send();
            boolean problem = String.valueOf(answer.header("Content-Type")).contains("problem+json");
            return answer.status() + (problem ? " " + answer.text("code") : "");
        } catch (IllegalStateException noAnswer) {
            return noAnswer.toString();
        }
    }
}
