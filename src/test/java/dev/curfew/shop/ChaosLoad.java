package dev.curfew.shop;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Unchecked;
import dev.curfew.testing.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Impatient callers who order, deposit and read, and who write down every answer to a write. */
final class ChaosLoad {
    static final int CUSTOMERS = 200;
    /** Each item's stock at the start. The first one sells out. */
    static final Map<String, Long> STOCK =
            Map.of("item-0", 50L, "item-1", 1_000_000_000L, "item-2", 1_000_000_000L, "item-3", 1_000_000_000L);

    static final long PRICE = 3;
    static final int CALLERS = 32;

    /** One request. Its status is 0 if no answer came. */
    record Try(String requestId, int status, String body, boolean replayed) {
        String text(String member) {
            return status == 0 ? "" : Answer.parse(body).path(member).asText();
        }
    }

    /** All tries under one key. No two orders have the same customer and amount, so that finds the order's row. */
    record Write(boolean isOrder, String key, String customer, long amount, List<Try> tries) {}

    final Queue<Write> writes = new ConcurrentLinkedQueue<>();
    final Queue<String> wrongReads = new ConcurrentLinkedQueue<>();
    final AtomicInteger requests = new AtomicInteger();
    final AtomicInteger paid = new AtomicInteger();
    private final AtomicInteger sequence = new AtomicInteger();
    private final List<String> tokens = IntStream.range(0, CUSTOMERS)
            .mapToObj(n -> Tokens.TRUSTED.of("customer-" + n))
            .toList();
    private final List<Shop> replicas;

    ChaosLoad(List<Shop> replicas) {
        this.replicas = replicas;
    }

    /** One caller's next piece of business. */
    void act(Random random) {
        int n = sequence.getAndIncrement();
        int customer = n % CUSTOMERS;
        int qty = 1 + n / CUSTOMERS;
        String name = "customer-" + customer;
        String key = "key-" + n;
        // Every tenth customer never has money, and the others run out now and then.
        if (customer % 10 != 0 && (qty == 1 || random.nextInt(5) == 0)) {
            long cents = 20L * qty;
            persist(
                    new Write(false, key, name, cents, new ArrayList<>()),
                    random,
                    shop -> shop.deposit(name, cents, key));
            return;
        }
        var order = Map.of("itemId", "item-" + random.nextInt(STOCK.size()), "qty", qty);
        Function<Shop, Http> caller = shop -> shop.orders().http().as(tokens.get(customer));
        Try last = persist(
                new Write(true, key, name, qty, new ArrayList<>()),
                random,
                shop -> caller.apply(shop).post("/orders", order).key(key));
        if (last.status() == 201) {
            paid.incrementAndGet();
            Try read = send(caller.apply(pick(random)).get("/orders/" + last.text("id") + "?expand=payment"), random)
                    .join();
            boolean right = read.status() == 200
                    && read.text("status").equals("paid")
                    && (read.body().contains("captured") || read.body().contains("degraded"));
            if (!right && !Set.of(0, 503, 504).contains(read.status())) {
                wrongReads.add("The paid order " + last.text("id") + " was read as " + read);
            }
        }
    }

    /** Mostly retries after a failure, sometimes after a success, and sometimes sends two tries at once. */
    private Try persist(Write write, Random random, Function<Shop, Http.Request> request) {
        writes.add(write);
        while (true) {
            Stream.generate(() -> send(request.apply(pick(random)), random))
                    .limit(random.nextInt(10) == 0 ? 2 : 1)
                    .toList()
                    .forEach(sent -> write.tries().add(sent.join()));
            Try last = write.tries().get(write.tries().size() - 1);
            boolean failed = last.status() == 0 || last.status() >= 500;
            if (failed) {
                pause(random.nextInt(40));
            }
            if (random.nextInt(10) >= (failed ? 7 : 1)) {
                return last;
            }
        }
    }

    private CompletableFuture<Try> send(Http.Request request, Random random) {
        String id = "request-" + requests.incrementAndGet();
        var unanswered = new Try(id, 0, "", false);
        int mood = random.nextInt(10);
        request.header("X-Request-Id", id).timeoutMs(mood == 0 ? 40 + random.nextInt(160) : 300 + random.nextInt(1200));
        if (mood != 1) {
            return request.sendAsync()
                    .handle((answer, lost) -> lost != null
                            ? unanswered
                            : new Try(
                                    id, answer.status(), answer.body(), answer.header("Idempotent-Replayed") != null));
        }
        int patience = random.nextInt(30);
        try (Wire hangUp = request.open()) {
            pause(patience);
        } catch (IllegalStateException replicaIsDown) {
            // To the caller this is one more request without an answer.
        }
        return CompletableFuture.completedFuture(unanswered);
    }

    private Shop pick(Random random) {
        return replicas.get(random.nextInt(replicas.size()));
    }

    static void pause(long millis) {
        Unchecked.run(() -> Thread.sleep(millis));
    }
}
