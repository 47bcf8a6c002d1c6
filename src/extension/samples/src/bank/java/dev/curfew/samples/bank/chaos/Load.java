package dev.curfew.samples.bank.chaos;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Callers that each send their next call when the last has ended, and give up within an endpoint's real duration. */
final class Load {
    static final int CALLERS = 8;

    private final Client client;
    private final Map<Call.Endpoint, Double> usualMs = Collections.synchronizedMap(new EnumMap<>(Call.Endpoint.class));

    Load(Client client) {
        this.client = client;
    }

    /** Returns when every call has ended. Each result is handed over as it arrives, on its caller's thread. */
    void send(List<Call> calls, Consumer<Result> results) {
        Queue<Call> waiting = new ConcurrentLinkedQueue<>(calls);
        Runnable caller = () -> {
            for (Call call = waiting.poll(); call != null; call = waiting.poll()) {
                results.accept(send(call));
            }
        };
        CompletableFuture.allOf(IntStream.range(0, CALLERS)
                        .mapToObj(i ->
                                CompletableFuture.runAsync(caller, work -> new Thread(work, "caller-" + i).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private Result send(Call call) {
        long patienceMs = Math.round(call.moment() * usualMs.getOrDefault(call.endpoint(), 0.0));
        Result result = client.send(call, patienceMs).join();
        if (call.temper() == Call.Temper.PATIENT && result.status() == 200) {
            // One slow answer, as from a cold process, must not make the next callers patient in effect.
            double tookMs = Math.min(result.took().toNanos() / 1e6, 500);
            usualMs.merge(call.endpoint(), tookMs, (usual, took) -> 0.8 * usual + 0.2 * Math.min(took, 3 * usual));
        }
        return result;
    }
}
