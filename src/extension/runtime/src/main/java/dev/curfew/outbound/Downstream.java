package dev.curfew.outbound;

import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Task;
import dev.curfew.outbound.Breaker.Health;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Another service, called under the current scope's deadline. Get one from {@link Downstreams}. */
public final class Downstream {
    final String name;
    final Route route;
    final RetryPolicy policy;
    final RetryBudget retries = new RetryBudget(System::nanoTime);
    final Breaker breaker;
    final FailureLog log;
    private final List<Counter> attempts;

    Downstream(String name, Route route, long marginMs, MeterRegistry metrics, FailureLog log) {
        this.name = name;
        this.route = route;
        this.log = log;
        breaker = new Breaker(name);
        policy = new RetryPolicy(
                route.settings.attemptTimeout().toMillis(),
                marginMs,
                route.settings.maxAttempts(),
                route.settings.baseDelay().toMillis(),
                route.settings.maxDelay().toMillis());
        attempts = Arrays.stream(Health.values())
                .map(health -> health.name().toLowerCase(Locale.ROOT))
                .map(result -> metrics.counter("curfew.downstream.attempts", "downstream", name, "result", result))
                .toList();
        Gauge.builder("curfew.downstream.retry.budget", retries::available)
                .tag("downstream", name)
                .register(metrics);
        Gauge.builder("curfew.downstream.breaker.state", breaker::level)
                .tag("downstream", name)
                .register(metrics);
    }

    /**
     * Yields a reply that the call expects, retrying where that is safe. Otherwise it fails with a 502, 503 or 504
     * {@code Problem}, while the safety margin is still left for a fallback.
     */
    public Uni<Reply> send(Call call) {
        return Task.uni(() -> new Delivery(this, call));
    }

    @SuppressWarnings("EnumOrdinal") // The counters were made in this order.
    void report(Breaker.Period admitted, Health health) {
        attempts.get(health.ordinal()).increment();
        breaker.report(admitted, health);
    }
}
