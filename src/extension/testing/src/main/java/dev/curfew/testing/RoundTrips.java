package dev.curfew.testing;

import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What a request costs a warm connection to Postgres. */
public record RoundTrips(int count, int commits) {
    /** Answers are held back this long, so that all that a client sends without waiting has come before them. */
    private static final long LATENCY_MS = 5;

    /** Each is too far from the one before it for a connection to keep its timeout. */
    private static final int[] BUDGETS_MS = {8_000, 28_000, 14_000};

    /** The least of several requests, since a cold connection, a job or a stalled process can only add to it. */
    public static RoundTrips of(TcpProxy wire, Supplier<Http.Request> request) {
        var count = new AtomicInteger();
        var commits = new AtomicInteger();
        Map<TcpProxy.Link, Boolean> asking = new ConcurrentHashMap<>();
        wire.rule((link, toServer, chunk) -> {
            Thread.sleep(toServer ? 0 : LATENCY_MS);
            boolean wasAsking = Boolean.TRUE.equals(asking.put(link, toServer));
            count.addAndGet(toServer && !wasAsking ? 1 : 0);
            commits.addAndGet(!toServer && chunk.contains("COMMIT\0") ? 1 : 0);
        });
        try {
            return IntStream.range(0, 18)
                    .mapToObj(round -> {
                        Answer answer = request.get()
                                .timeoutMs(BUDGETS_MS[round % BUDGETS_MS.length])
                                .send();
                        answer.expect(Math.min(answer.status(), 299));
                        return new RoundTrips(count.getAndSet(0), commits.getAndSet(0));
                    })
                    .min(Comparator.comparing(RoundTrips::count).thenComparing(RoundTrips::commits))
                    .orElseThrow();
        } finally {
            wire.rule((link, toServer, chunk) -> {});
        }
    }
}
