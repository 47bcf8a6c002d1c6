package dev.curfew.internal.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.telemetry.Meters;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a process knows of one downstream, whichever client calls it: its retry budget, its breaker and its meters. */
final class DownstreamState {
    final String name;
    final RetryBudget retries = new RetryBudget(System::nanoTime);
    final ConnectionRotation connections = new ConnectionRotation(System::nanoTime);
    final CircuitBreaker breaker;
    final FailureLog log;
    private final Map<CircuitBreaker.Health, Runnable> attempts = new EnumMap<>(CircuitBreaker.Health.class);

    private final Meters meters;
    private final AtomicBoolean guarded = new AtomicBoolean();

    DownstreamState(String name, Meters meters, FailureLog log) {
        this.name = name;
        this.meters = meters;
        this.log = log;
        breaker = new CircuitBreaker(name, System::nanoTime);
        for (CircuitBreaker.Health health : CircuitBreaker.Health.values()) {
            attempts.put(
                    health,
                    meters.counter(
                            "curfew.downstream.attempts",
                            "downstream",
                            name,
                            "result",
                            health.name().toLowerCase(Locale.ROOT)));
        }
    }

    /** From now on its retry budget and its breaker have gauges. */
    void guard() {
        if (guarded.compareAndSet(false, true)) {
            meters.gauge("curfew.downstream.retry.budget", retries::available, "downstream", name);
            meters.gauge("curfew.downstream.breaker.state", breaker::level, "downstream", name);
        }
    }

    void count(CircuitBreaker.Health attempt) {
        requireNonNull(attempts.get(attempt)).run();
    }
}
